#include "harness/report/profile_page.h"

#include "core/tally.h"
#include "harness/report/number.h"

static void function_table(const struct page *page, const struct profile_view *view,
                           const struct tally *tally, double whole)
{
    const struct profile *profile = view->profile;
    size_t shown = view->limit && view->limit < tally->row_count ? view->limit : tally->row_count;
    AUTO(table) table = table_with_columns("self,total,self cost,calls,module,function", "rrrrll");
    FOR_EACH (row, tally->rows, shown) {
        const struct profile_function *function = &profile->functions[row->function];
        table_cell(&table, TONE_PLAIN, "%.2f%%", 100 * row->self / whole);
        table_cell(&table, TONE_PLAIN, "%.2f%%", 100 * row->total / whole);
        table_cell(&table, TONE_PLAIN, "%s", number_quantity(row->self, profile->unit).text);
        table_cell(&table, TONE_PLAIN, "%s",
                   profile->counts_calls ? number_grouped((double)row->calls, 0).text : "");
        table_cell(&table, TONE_FAINT, "%s", function->module);
        table_cell(&table, TONE_PLAIN, "%s", function->name);
    }
    page_table(page, &table);
}

void profile_page(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO(tally) tally = tally_of(profile, ALL_THREADS);
    page_heading(page, TONE_STRONG, "%s", view->title);
    function_table(page, view, &tally, tally.cost);
    FOR_EACH (caveat, profile->caveats.items, profile->caveats.count)
        page_item(page, TONE_DOUBTFUL, "%s", caveat->message);
    text_trim_end(page->out);
    text_append_char(page->out, '\n');
}

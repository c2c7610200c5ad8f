/* A profile for people: the hottest functions, one function's lines, or what changed. */

#include "core/profile/function_totals.h"
#include "core/run/metric.h"
#include "harness/report/profile/explanation_page.h"
#include "harness/report/profile/profile_view.h"
#include "harness/report/profile/short_name.h"
#include "harness/report/profile/unreached.h"
#include "harness/report/render/number.h"

char *profile_summary(const struct profile_view *view)
{
    if (view->explanation)
        return explanation_summary(view->explanation);
    const struct profile *profile = view->profile;
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    struct text summary = {0};
    text_printf(&summary, "%s, %s: %s", profile->source, profile->event,
                totals.row_count       ? number_quantity(totals.cost, profile->unit).text
                : profile->is_of_waits ? "no wait held the command up"
                                       : "no samples");
    if (profile->snapshot_count)
        text_append(&summary, " at its peak");
    if (totals.samples && !string_equal(profile->event, "samples"))
        text_printf(&summary, " in %s sample%s", number_grouped((double)totals.samples, 0).text,
                    totals.samples == 1 ? "" : "s");
    if (profile->thread_count > 1)
        text_printf(&summary, ", from %zu threads", profile->thread_count);
    if (profile->allocated_bytes > 0 && !string_equal(profile->event, METRIC_ALLOCATED))
        text_printf(&summary, "; %s allocated",
                    number_quantity(profile->allocated_bytes, UNIT_BYTES).text);
    return text_take(&summary);
}

/* Long names come last, where they push no other column off the screen. */
static void function_table(const struct page *page, const struct profile_view *view,
                           const struct function_totals *totals, double whole)
{
    const struct profile *profile = view->profile;
    size_t shown = profile_view_rows(view, totals->row_count);
    double rest = totals->cost;
    AUTO(table) table =
        table_with_columns("self,total,self cost,calls,module,function,waits in", "rrrrlll");
    FOR_EACH (row, totals->rows, shown) {
        const struct profile_function *function = &profile->functions[row->function];
        table_cell(&table, TONE_PLAIN, "%.2f%%", 100 * row->self / whole);
        table_cell(&table, TONE_PLAIN, "%.2f%%", 100 * row->total / whole);
        TABLE_CELLS(&table, TONE_PLAIN, number_quantity(row->self, profile->unit).text,
                    profile->counts_calls ? number_grouped((double)row->calls, 0).text : "");
        table_cell(&table, TONE_FAINT, "%s", function->module);
        table_cell(&table, TONE_PLAIN, "%s",
                   page->verbose ? function->name : short_name(function->name).text);
        table_cell(&table, TONE_FAINT, "%s", string_or_empty(function->waits_in));
        rest -= row->self;
    }
    page_table(page, &table);
    if (shown < totals->row_count)
        page_item(page, TONE_FAINT, "and %zu more, with %.2f%% between them; -n 0 shows all",
                  totals->row_count - shown, rest > 0 ? 100 * rest / whole : 0);
}

static void thread_tables(const struct page *page, const struct profile_view *view, double whole)
{
    const struct profile *profile = view->profile;
    for (size_t i = 0; i < profile->thread_count; i++) {
        AUTO(function_totals) totals = function_totals_of(profile, i);
        AUTO_FREE char *label = thread_label(&profile->threads[i]);
        if (totals.row_count)
            page_heading(page, TONE_STRONG, "%s: %.2f%%", label, 100 * totals.cost / whole);
        function_table(page, view, &totals, whole);
    }
}

void profile_page(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    double whole = totals.cost > 0 ? totals.cost : 1;
    AUTO_FREE char *summary = profile_summary(view);
    page_heading(page, TONE_STRONG, "%s", view->title);
    page_item(page, TONE_PLAIN, "%s", summary);
    if (view->explanation)
        explanation_body(page, view->explanation, view->limit);
    else if (view->annotation)
        annotation_page(page, view->annotation, profile->unit, view->limit);
    else if (view->by_thread)
        thread_tables(page, view, whole);
    else
        function_table(page, view, &totals, whole);
    if (profile->lists_unreached && !view->explanation && !view->annotation)
        unreached_page(page, view);
    FOR_EACH (caveat, profile->caveats.items, view->explanation ? 0 : profile->caveats.count)
        page_item(page, TONE_DOUBTFUL, "%s", caveat->message);
    page_end_line(page);
}

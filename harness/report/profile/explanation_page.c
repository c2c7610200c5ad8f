#include "harness/report/profile/explanation_page.h"

#include <math.h>

#include "core/run/metric.h"
#include "harness/report/render/number.h"

enum { ROWS_IN_A_REPORT = 10 };
/* Of the added cost. A profile that shows less than this has missed it. */
static const double LITTLE_OF_IT = 0.25;

char *explanation_summary(const struct explanation *explanation)
{
    struct text summary = {0};
    text_printf(&summary, "%s, %s: %s → %s", explanation->source, explanation->event,
                number_quantity(explanation->base, explanation->unit).text,
                number_quantity(explanation->head, explanation->unit).text);
    if (explanation->rounds > 1)
        text_printf(&summary, " a run, over %zu %s rounds", explanation->rounds,
                    explanation->tandem ? "tandem" : "solo");
    if (explanation->samples)
        text_printf(&summary, "; %s samples", number_grouped((double)explanation->samples, 0).text);
    return text_take(&summary);
}

static void add_row(struct table *table, const struct explanation *explanation,
                    const struct function_change *change)
{
    const char *unit = explanation->unit;
    double delta = function_change_delta(change);
    enum tone plain = change->certain ? TONE_PLAIN : TONE_FAINT;
    enum tone tone = !change->certain ? TONE_FAINT : delta > 0 ? TONE_BAD : TONE_GOOD;
    table_cell(table, tone, "%s", number_delta(delta, unit).text);
    if (change->margin > 0)
        table_cell(table, plain, "±%s", number_quantity(change->margin, unit).text);
    else
        table_cell(table, plain, "%s", "");
    table_cell(table, tone, "%s", number_change(delta / explanation->base).text);
    TABLE_CELLS(table, plain, number_quantity(change->base, unit).text,
                number_quantity(change->head, unit).text);
    table_cell(table, plain, "%s%s", change->function, change->certain ? "" : " (within noise)");
    table_cell(table, TONE_FAINT, "%s", change->caller ? change->caller : "");
}

static bool is_listed(const struct page *page, const struct function_change *change)
{
    return change->certain || (page->verbose && change->head != change->base);
}

/* Takes the greatest from either end of the list, and keeps their order. */
static size_t change_table(const struct page *page, const struct explanation *explanation,
                           size_t limit)
{
    const struct function_change *changes = explanation->changes;
    size_t top = 0;
    size_t bottom = explanation->change_count;
    for (size_t taken = 0; top < bottom && (!limit || taken < limit);) {
        bool rise =
            function_change_delta(&changes[top]) >= -function_change_delta(&changes[bottom - 1]) ||
            (!taken && changes[top].head > changes[top].base);
        taken += is_listed(page, &changes[rise ? top++ : --bottom]);
    }
    AUTO(table) table =
        table_with_columns("added,noise,of the whole,base,head,function,chiefly for", "rrrrrll");
    size_t left_out = 0;
    for (size_t i = 0; i < explanation->change_count; i++) {
        if (i >= top && i < bottom)
            left_out += changes[i].certain;
        else if (is_listed(page, &changes[i]))
            add_row(&table, explanation, &changes[i]);
    }
    page_table(page, &table);
    return left_out;
}

/* NULL if the culprits speak for themselves. */
static char *finding_of(const struct explanation *explanation)
{
    if (explanation->failure)
        return alloc_format("it could not be profiled: %s", explanation->failure);
    if (explanation_culprit(explanation))
        return NULL;
    struct text finding = {0};
    text_append(&finding, "no function's cost rose by more than sampling noise");
    double blind_spot = explanation_blind_spot(explanation);
    double missed = LITTLE_OF_IT * explanation->expected;
    if (explanation->starved)
        text_append(&finding, "; but there were too few samples to tell, so give it more work");
    else if (missed > 0 && explanation->head - explanation->base < missed && blind_spot <= missed)
        text_append(&finding, string_equal(explanation->unit, UNIT_SECONDS)
                                  ? "; the change is not in what was sampled, so look at waiting, "
                                    "I/O, memory and the kernel"
                                  : "; the change is not in what was counted");
    else if (blind_spot > 0 && explanation->base > 0)
        text_printf(&finding, "; one could have added up to %s of the whole unseen%s",
                    number_percent(blind_spot / explanation->base).text,
                    explanation->rounds > 1 && blind_spot > missed
                        ? ", and a longer --explain-budget would see more"
                        : "");
    return text_take(&finding);
}

void explanation_body(const struct page *page, const struct explanation *explanation, size_t limit)
{
    size_t left_out = change_table(page, explanation, limit);
    if (left_out)
        page_item(page, TONE_FAINT, "and %zu more that changed less", left_out);
    AUTO_FREE char *finding = finding_of(explanation);
    if (finding)
        page_item(page, explanation->failure ? TONE_DOUBTFUL : TONE_PLAIN, "%s", finding);
    FOR_EACH (caveat, explanation->caveats.items, explanation->caveats.count)
        page_item(page, TONE_DOUBTFUL, "%s", caveat->message);
}

void explanation_page(const struct page *page, const struct explanation *explanation)
{
    page_heading(page, TONE_STRONG, "What changed in %s", explanation->benchmark);
    explanation_body(page, explanation, ROWS_IN_A_REPORT);
    if (!explanation->failure) {
        AUTO_FREE char *summary = explanation_summary(explanation);
        page_item(page, TONE_FAINT, "%s", summary);
    }
    AUTO_FREE char *graphs = string_list_join(&explanation->graphs, ", ");
    if (explanation->graphs.count)
        page_item(page, TONE_PLAIN, "flame graphs: %s", graphs);
}

static void put_change(struct json_writer *json, const struct explanation *explanation,
                       const struct function_change *change)
{
    json_open(json, NULL, '{');
    json_put_text(json, "function", change->function);
    json_put_number(json, "change", function_change_delta(change) / explanation->base);
    json_put_number(json, "delta", function_change_delta(change));
    json_put_number(json, "noise", change->margin);
    json_put_number(json, "base", change->base);
    json_put_number(json, "head", change->head);
    json_put_text(json, "module", *change->module ? change->module : NULL);
    json_put_text(json, "caller", change->caller);
    json_close(json, '}');
}

void explanation_put_json(struct json_writer *json, const struct explanation *explanation)
{
    json_open(json, "culprits", '[');
    FOR_EACH (change, explanation->changes, explanation->change_count)
        if (function_change_is_culprit(change))
            put_change(json, explanation, change);
    json_close(json, ']');
    AUTO_FREE char *finding = finding_of(explanation);
    json_open(json, "explanation", '{');
    json_put_text(json, "side", explanation->side);
    json_put_text(json, "status", explanation->failure ? "failed" : "ok");
    json_put_text(json, "note", finding);
    json_put_text(json, "sampler", explanation->source);
    json_put_text(json, "event", explanation->event);
    json_put_text(json, "unit", explanation->unit);
    json_put_count(json, "rounds", explanation->rounds);
    json_put_count(json, "samples", explanation->samples);
    json_put_number(json, "base", explanation->failure ? NAN : explanation->base);
    json_put_number(json, "head", explanation->failure ? NAN : explanation->head);
    json_open(json, "savings", '[');
    for (size_t i = explanation->change_count; i-- > 0;)
        if (explanation->changes[i].certain &&
            !function_change_is_culprit(&explanation->changes[i]))
            put_change(json, explanation, &explanation->changes[i]);
    json_close(json, ']');
    json_put_caveats(json, &explanation->caveats);
    json_put_texts(json, "graphs", &explanation->graphs);
    json_put_boolean(json, "tandem", explanation->tandem);
    json_close(json, '}');
}

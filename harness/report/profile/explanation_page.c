#include "harness/report/profile/explanation_page.h"

#include <math.h>

#include "core/run/metric.h"
#include "harness/report/profile/cause_text.h"
#include "harness/report/profile/sections.h"
#include "harness/report/profile/short_name.h"

enum { ROWS_IN_A_REPORT = 10, ROWS_ON_A_SCREEN = 5, MOST_METRICS_NAMED = 4 };
/* Of the added cost. A profile that shows less than this has missed it. */
static const double LITTLE_OF_IT = 0.25;

char *explanation_summary(const struct explanation *explanation)
{
    struct text summary = {0};
    text_printf(&summary, "%s, %s: %s → %s", explanation->source, explanation->event,
                number_quantity(explanation->base, explanation->unit).text,
                number_quantity(explanation->head, explanation->unit).text);
    if (explanation->rounds > 1)
        text_printf(&summary, " %s %s, over %zu %s rounds",
                    explanation->per == PER_ITERATION ? "an" : "a",
                    cost_per_names[explanation->per], explanation->rounds,
                    explanation->tandem ? "tandem" : "solo");
    if (explanation->per == PER_ITERATION && explanation->samples)
        text_append(&summary, ", with start-up");
    if (explanation->samples)
        text_printf(&summary, "; %s samples", number_grouped((double)explanation->samples, 0).text);
    return text_take(&summary);
}

char *explanation_metrics(const struct explanation *explanation)
{
    struct text names = {0};
    text_append(&names, explanation->metric);
    size_t count = explanation->also.count;
    size_t named = count < MOST_METRICS_NAMED ? count : MOST_METRICS_NAMED - 2;
    FOR_EACH (metric, explanation->also.items, named)
        text_append_item(&names, ", ", *metric);
    if (named < count)
        text_printf(&names, " and %zu more", count - named);
    return text_take(&names);
}

static void add_row(const struct page *page, struct table *table,
                    const struct explanation *explanation, const struct function_change *change)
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
    table_cell(table, tone, "%s", number_change(delta / explanation_whole(explanation)).text);
    TABLE_CELLS(table, plain, number_quantity(change->base, unit).text,
                number_quantity(change->head, unit).text);
    table_cell(table, plain, "%s%s",
               page->verbose ? change->function : short_name(change->function).text,
               change->certain ? "" : " (within noise)");
    table_cell(table, plain, "%s", string_or_empty(change->waits_in));
    const char *last =
        explanation->section_count ? change->module : string_or_empty(change->caller);
    table_cell(table, TONE_FAINT, "%s", page->verbose ? last : short_name(last).text);
}

static bool is_listed(const struct page *page, const struct function_change *change)
{
    return change->certain || (page->verbose && change->head != change->base);
}

static double toward(const struct explanation *explanation, size_t rank)
{
    return explanation_toward(explanation,
                              function_change_delta(explanation_ranked(explanation, rank)));
}

/* Takes the greatest from either end of the ranking, and keeps their order. */
static size_t change_table(const struct page *page, const struct explanation *explanation,
                           size_t limit)
{
    size_t top = 0;
    size_t bottom = explanation->change_count;
    for (size_t taken = 0; top < bottom && (!limit || taken < limit);) {
        bool first = toward(explanation, top) >= -toward(explanation, bottom - 1) ||
                     (!taken && toward(explanation, top) > 0);
        taken += is_listed(page, explanation_ranked(explanation, first ? top++ : --bottom));
    }
    AUTO(table) table =
        table_with_columns(explanation->section_count
                               ? "added,noise,of the whole,base,head,symbol,waits in,section"
                               : "added,noise,of the whole,base,head,function,waits in,chiefly for",
                           "rrrrrmmm");
    size_t left_out = 0;
    for (size_t i = 0; i < explanation->change_count; i++) {
        const struct function_change *change = explanation_ranked(explanation, i);
        if (i >= top && i < bottom)
            left_out += change->certain;
        else if (is_listed(page, change))
            add_row(page, &table, explanation, change);
    }
    page_table(page, &table);
    return left_out;
}

static void line_table(const struct page *page, const struct explanation *explanation,
                       const struct answer *answer)
{
    AUTO(table) table = table_with_columns("added,line,diff,in,source", "rmlme");
    FOR_EACH (change, answer->items, answer->count)
        FOR_EACH (line, (*change)->lines, (*change)->line_count) {
            table_cell(&table, TONE_BAD, "%s", number_delta(line->delta, explanation->unit).text);
            table_cell(&table, TONE_PLAIN, "%s:%u", line->file, line->line);
            TABLE_CELLS(&table, TONE_FAINT, line->touched ? "changed" : "",
                        answer->count > 1 ? short_name((*change)->function).text : "");
            table_cell(&table, TONE_PLAIN, "%s", string_or_empty(line->source));
        }
    page_table(page, &table);
}

static void describe_touch(const struct page *page, const struct function_change *change)
{
    AUTO(text) place = {0};
    if (change->edited_file)
        text_printf(&place, ", at %s:%u", change->edited_file, change->edited_line);
    struct figure name = short_name(change->function);
    if (change->touched_caller)
        page_item(page, TONE_PLAIN, "%s is called by %s, which the diff changes%s", name.text,
                  short_name(change->touched_caller).text, text_string(&place));
    else if (change->touched == IN_DIFF_YES)
        page_item(page, TONE_PLAIN, "the diff changes %s%s", name.text, text_string(&place));
    else if (change->touched == IN_DIFF_NO)
        page_item(page, TONE_PLAIN, "the diff changes neither %s nor a caller that was seen",
                  name.text);
}

/* NULL if the functions speak for themselves. */
static char *finding_of(const struct explanation *explanation)
{
    if (explanation->failure)
        return alloc_format(explanation->unsuited ? "it was not profiled: %s"
                                                  : "it could not be profiled: %s",
                            explanation->failure);
    if (explanation_culprit(explanation) || explanation->note)
        return alloc_string(explanation->note);
    struct text finding = {0};
    text_printf(&finding, "no function's cost %s by more than sampling noise",
                explanation->improved ? "fell" : "rose");
    double blind_spot = explanation_blind_spot(explanation);
    double missed = LITTLE_OF_IT * explanation->expected;
    double seen = explanation_toward(explanation, explanation->head - explanation->base);
    if (explanation->starved)
        text_append(&finding, "; but there were too few samples to tell, so give it more work");
    else if (missed > 0 && seen < missed && blind_spot <= missed && explanation->wall > 0)
        text_append(&finding,
                    "; the change is in no wait that was seen, so look at how much of the "
                    "work runs in parallel");
    else if (missed > 0 && seen < missed && blind_spot <= missed)
        text_append(&finding, string_equal(explanation->unit, UNIT_SECONDS)
                                  ? "; the change is not in what was sampled, so look at waiting, "
                                    "I/O, memory and the kernel"
                                  : "; the change is not in what was counted");
    else if (blind_spot > 0 && explanation_whole(explanation) > 0)
        text_printf(&finding, "; one could have %s up to %s of the whole unseen%s",
                    explanation->improved ? "saved" : "added",
                    number_percent(blind_spot / explanation_whole(explanation)).text,
                    explanation->rounds > 1 && blind_spot > missed
                        ? ", and a longer --explain-budget would see more"
                        : "");
    return text_take(&finding);
}

static enum tone finding_tone(const struct explanation *explanation)
{
    return explanation->failure && !explanation->unsuited ? TONE_DOUBTFUL : TONE_PLAIN;
}

void explanation_body(const struct page *page, const struct explanation *explanation, size_t limit)
{
    size_t left_out = change_table(page, explanation, limit);
    if (left_out)
        page_item(page, TONE_FAINT, "and %zu more that changed less", left_out);
    sections_line(page, explanation);
    struct answer answer = explanation_answer(explanation);
    line_table(page, explanation, &answer);
    FOR_EACH (change, answer.items, answer.count)
        describe_touch(page, *change);
    AUTO_FREE char *finding = finding_of(explanation);
    if (finding)
        page_item(page, finding_tone(explanation), "%s", finding);
    FOR_EACH (caveat, explanation->caveats.items, explanation->caveats.count)
        page_item(page, TONE_DOUBTFUL, "%s", caveat->message);
}

void explanation_page(const struct page *page, const struct explanation *explanation)
{
    if (explanation->repeated)
        return;
    AUTO_FREE char *metrics = explanation_metrics(explanation);
    page_heading(page, TONE_STRONG, "What changed in %s: %s", explanation->benchmark, metrics);
    explanation_body(page, explanation, page->columns ? ROWS_ON_A_SCREEN : ROWS_IN_A_REPORT);
    if (!explanation->failure) {
        AUTO_FREE char *summary = explanation_summary(explanation);
        page_item(page, TONE_FAINT, "%s", summary);
    }
    AUTO_FREE char *graphs = string_list_join(&explanation->graphs, ", ");
    if (explanation->graphs.count)
        page_item(page, TONE_PLAIN, "flame graphs: %s", graphs);
}

static void add_brief_rows(struct table *table, const struct explanation *explanation)
{
    AUTO_FREE char *metrics = explanation_metrics(explanation);
    struct answer answer = explanation_answer(explanation);
    FOR_EACH (change, answer.items, answer.count) {
        struct cause cause = explanation_cause(explanation, *change);
        bool first = change == answer.items;
        AUTO(text) place = {0};
        if (cause.file)
            text_printf(&place, "%s:%u", cause.file, cause.line);
        AUTO_FREE char *touch = cause_touch_words(&cause);
        TABLE_CELLS(table, TONE_PLAIN, first ? explanation->benchmark : "", first ? metrics : "",
                    short_name(cause.function).text, number_delta(cause.delta, cause.unit).text,
                    place.data, touch);
    }
}

void explanations_in_brief(const struct page *page, const struct explanation *explanations,
                           size_t count)
{
    AUTO(table) table = table_with_columns("benchmark,metric,chiefly in,added,line,diff", "lllrll");
    FOR_EACH (explanation, explanations, count)
        add_brief_rows(&table, explanation);
    page_table(page, &table);
    FOR_EACH (explanation, explanations, count) {
        AUTO_FREE char *metrics = explanation_metrics(explanation);
        AUTO_FREE char *finding = finding_of(explanation);
        if (finding)
            page_item(page, finding_tone(explanation), "%s: %s: %s", explanation->benchmark,
                      metrics, finding);
        FOR_EACH (caveat, explanation->caveats.items, explanation->caveats.count)
            if (string_equal(caveat->kind, CAVEAT_OTHER_SAMPLER))
                page_item(page, TONE_DOUBTFUL, "%s: %s: %s", explanation->benchmark, metrics,
                          caveat->message);
    }
}

static void put_sources(struct json_writer *json, const struct function_change *change)
{
    json_open(json, "lines", '[');
    FOR_EACH (line, change->lines, change->line_count) {
        json_open(json, NULL, '{');
        json_put_text(json, "file", line->file);
        json_put_count(json, "line", line->line);
        json_put_number(json, "delta", line->delta);
        touch_put_json(json, line->touched     ? IN_DIFF_YES
                             : change->touched ? IN_DIFF_NO
                                               : IN_DIFF_UNKNOWN);
        json_close(json, '}');
    }
    json_close(json, ']');
    touch_put_json(json, change->touched);
    json_put_text(json, "touched_caller", change->touched_caller);
    json_put_text(json, "edited_file", change->edited_file);
    json_put_number(json, "edited_line", change->edited_file ? (double)change->edited_line : NAN);
}

static void put_change(struct json_writer *json, const struct explanation *explanation,
                       const struct function_change *change)
{
    json_open(json, NULL, '{');
    json_put_text(json, "function", change->function);
    json_put_number(json, "change", function_change_delta(change) / explanation_whole(explanation));
    json_put_number(json, "delta", function_change_delta(change));
    json_put_number(json, "noise", change->margin);
    json_put_number(json, "base", change->base);
    json_put_number(json, "head", change->head);
    json_put_text(json, "module", *change->module ? change->module : NULL);
    json_put_text(json, "caller", change->caller);
    if (change->waits_in)
        json_put_text(json, "waits_in", change->waits_in);
    put_sources(json, change);
    json_close(json, '}');
}

void explanation_put_json(struct json_writer *json, const struct explanation *explanation,
                          const char *metric)
{
    json_open(json, "culprits", '[');
    FOR_EACH (change, explanation->changes, explanation->change_count)
        if (function_change_is_culprit(change))
            put_change(json, explanation, change);
    json_close(json, ']');
    AUTO_FREE char *finding = finding_of(explanation);
    json_open(json, "explanation", '{');
    json_put_text(json, "side", explanation->side);
    json_put_text(json, "status",
                  explanation->unsuited  ? "none"
                  : explanation->failure ? "failed"
                                         : "ok");
    json_put_text(json, "note", finding);
    json_put_text(json, "sampler", explanation->source);
    json_put_text(json, "event", explanation->event);
    json_put_text(json, "unit", explanation->unit);
    json_put_count(json, "rounds", explanation->rounds);
    json_put_count(json, "samples", explanation->samples);
    if (explanation->wall > 0)
        json_put_number(json, "wall_time", explanation->wall);
    json_put_number(json, "base", explanation->failure ? NAN : explanation->base);
    json_put_number(json, "head", explanation->failure ? NAN : explanation->head);
    json_open(json, "savings", '[');
    for (size_t i = explanation->change_count; i-- > 0;)
        if (explanation->changes[i].certain &&
            !function_change_is_culprit(&explanation->changes[i]))
            put_change(json, explanation, &explanation->changes[i]);
    json_close(json, ']');
    sections_put_json(json, explanation);
    json_put_caveats(json, &explanation->caveats);
    json_put_texts(json, "graphs", &explanation->graphs);
    json_put_boolean(json, "tandem", explanation->tandem);
    json_put_text(json, "per", cost_per_names[explanation->per]);
    json_put_text(json, "metric", explanation->metric);
    /* Thousands of inner results may share it. */
    if (metric && string_equal(metric, explanation->metric))
        json_put_texts(json, "also", &explanation->also);
    json_put_boolean(json, "repeated", explanation->repeated);
    json_put_boolean(json, "improved", explanation->improved);
    json_close(json, '}');
}

#include "harness/report/history/history_html.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/report/history/packed_points.h"
#include "harness/report/render/html.h"
#include "harness/report/render/json.h"
#include "harness/report/result/default_metrics.h"

extern const char embedded_history_css[], embedded_history_html[], embedded_dygraph_js[],
    embedded_history_numbers_js[], embedded_history_data_js[], embedded_history_view_js[],
    embedded_history_plot_js[], embedded_history_details_js[], embedded_history_chart_js[],
    embedded_history_changes_js[], embedded_history_js[];

struct series series_since(const struct series *series, size_t first_commit)
{
    struct series part = *series;
    for (; part.count && part.points->commit < first_commit; part.count--)
        part.points++;
    for (; part.gap_count && part.gaps->commit < first_commit; part.gap_count--)
        part.gaps++;
    return part;
}

void history_html_begin(struct history_html *page, const char *title)
{
    html_begin(page->out, title, embedded_history_css);
    text_append(page->out, embedded_history_html);
    page->series = json_array();
}

/* Negative for a commit that is left out. */
static json_int_t position_of(const struct history_html *page, size_t commit)
{
    return (json_int_t)commit - (json_int_t)page->first_commit;
}

/* A long history has many steps, so a page holds no digit that it never shows. */
static json_t *brief_json(double number)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.6g", number);
    return json_from_number(fabs(number) < 1e6 ? strtod(digits, NULL) : round(number));
}

/* A flag that is false is left out, and so is a hash that the list of commits has. */
static json_t *step_json(const struct history_html *page, const struct series *series,
                         const struct step *step)
{
    json_int_t from = position_of(page, series->points[step->good_point].commit);
    json_t *json = json_pack(
        "{sI sI sI so so so so so so so}", "at",
        position_of(page, series->points[step->point].commit), "from", from, "to",
        position_of(page, series->points[step->bad_point].commit), "before",
        brief_json(step->before), "after", brief_json(step->after), "change",
        brief_json(step->change), "low", brief_json(step->low), "high", brief_json(step->high),
        "threshold", brief_json(step->threshold), "accepted", html_json_text(step->accepted));
    const struct {
        const char *name;
        bool set;
    } marks[] = {{"worse", step->verdict == VERDICT_REGRESSION},
                 {"creep", step->kind == STEP_CREEP},
                 {"gated", step->gated},
                 {"matters", step->matters},
                 {"alerts", step_alerts(step)},
                 {"provisional", step->provisional},
                 {"confirmed", step->confirmed},
                 {"refuted", step->refuted}};
    FOR_EACH (mark, marks, COUNT_OF(marks))
        if (mark->set)
            json_object_set_new(json, mark->name, json_true());
    if (from < 0)
        json_object_set_new(json, "good", html_json_text(step->good));
    return json;
}

static json_t *steps_json_of(const struct history_html *page, const struct series *series,
                             const struct steps *steps)
{
    json_t *list = json_array();
    FOR_EACH (step, steps->items, steps->count)
        if (series->points[step->point].commit >= page->first_commit)
            json_array_append_new(list, step_json(page, series, step));
    return list;
}

/* Each is [first, last, status], of failures at commits in a row. */
static json_t *failures_json(const struct history_html *page, const struct series *series)
{
    json_t *list = json_array();
    for (size_t i = 0; i < series->gap_count; i++) {
        const struct gap *first = &series->gaps[i];
        while (i + 1 < series->gap_count && series->gaps[i + 1].status == first->status &&
               series->gaps[i + 1].commit == series->gaps[i].commit + 1)
            i++;
        json_array_append_new(list, json_pack("[IIs]", position_of(page, first->commit),
                                              position_of(page, series->gaps[i].commit),
                                              benchmark_status_names[first->status]));
    }
    return list;
}

static json_t *key_json(const struct series_key *key)
{
    return json_pack(
        "{so so so so so so so so so so sb sb}", "suite", html_json_text(key->suite), "machine",
        html_json_text(key->machine.name), "cpu", html_json_text(key->machine.cpu), "fingerprint",
        html_json_text(key->machine.fingerprint), "benchmark", html_json_text(key->benchmark),
        "definition", html_json_text(key->definition), "metric", html_json_text(key->metric),
        "unit", html_json_text(key->unit), "meter", html_json_text(key->meter), "scope",
        html_json_text(key->scope), "higherIsBetter", key->higher_is_better, "major",
        prominence_of_name(key->metric) == PROMINENCE_MAJOR);
}

void history_html_add(struct history_html *page, const struct series *series,
                      const struct steps *steps)
{
    struct series shown = series_since(series, page->first_commit);
    if (!shown.count && !shown.gap_count)
        return;
    AUTO_FREE struct point *kept = alloc_zeroed(shown.count, sizeof *kept);
    size_t measured = shown.count;
    shown.count = thin_points(&shown, steps, series->count - measured,
                              allowance_for(page->allowance, series), kept);
    shown.points = kept;
    page->thinned_count += shown.count < measured;
    text_printf(page->out, "<script type=\"text/plain\" id=\"points-%zu\">", page->series_count++);
    int exponent = points_pack(&shown, page->first_commit, page->out);
    text_append(page->out, "</script>\n");

    json_t *entry = key_json(&series->key);
    json_object_update_new(
        entry, json_pack("{si sI sI sI sb so so}", "exponent", exponent, "count",
                         (json_int_t)shown.count, "measured", (json_int_t)measured, "last",
                         position_of(page, series->points[series->count - 1].commit), "current",
                         series->current, "steps", steps_json_of(page, series, steps), "failures",
                         failures_json(page, &shown)));
    json_array_append_new(page->series, entry);
}

static json_t *commits_json(const struct history_html *page)
{
    json_t *list = json_array();
    for (size_t i = page->first_commit; i < page->line->count; i++) {
        const struct line_commit *commit = &page->line->items[i];
        json_array_append_new(list, json_pack("[ooo]", html_json_text(commit->hash),
                                              html_json_text(commit->date),
                                              html_json_text(commit->subject)));
    }
    return list;
}

void history_html_end(struct history_html *page, const struct string_list *uncharted)
{
    static const char *const scripts[] = {
        embedded_dygraph_js,       embedded_history_numbers_js, embedded_history_data_js,
        embedded_history_view_js,  embedded_history_plot_js,    embedded_history_details_js,
        embedded_history_chart_js, embedded_history_changes_js, embedded_history_js};
    json_t *names = json_array();
    FOR_EACH (name, uncharted->items, uncharted->count)
        json_array_append_new(names, html_json_text(*name));
    html_data(page->out, "index",
              json_pack("{so so so sO sI sI sb}", "uncharted", names, "commitUrl",
                        html_json_text(page->commit_url), "commits", commits_json(page), "series",
                        page->series, "earlierCommits", (json_int_t)page->first_commit,
                        "commitsElsewhere", (json_int_t)page->line->left_out, "byAncestry",
                        page->line->by_ancestry));
    FOR_EACH (script, scripts, COUNT_OF(scripts))
        html_script(page->out, *script);
    html_end(page->out);
}

void history_html_release(struct history_html *page)
{
    json_decref(page->series);
    page->series = NULL;
}

#include "harness/report/history/history_html.h"

#include <math.h>
#include <stdlib.h>

#include "harness/report/history/packed_points.h"
#include "harness/report/profile/cause_text.h"
#include "harness/report/render/html.h"
#include "harness/report/render/number.h"
#include "harness/report/result/default_metrics.h"

extern const char embedded_history_css[], embedded_history_html[], embedded_dygraph_js[],
    embedded_history_numbers_js[], embedded_history_data_js[], embedded_history_view_js[],
    embedded_history_plot_js[], embedded_history_details_js[], embedded_history_chart_js[],
    embedded_history_changes_js[], embedded_history_range_js[], embedded_history_js[];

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
    page->json = (struct json_writer){.out = &page->index, .for_display = true};
    json_open(&page->json, NULL, '{');
    json_open(&page->json, "series", '[');
}

/* Negative for a commit that is left out. */
static int64_t position_of(const struct history_html *page, size_t commit)
{
    return (int64_t)commit - (int64_t)page->first_commit;
}

/* A long history has many steps, so a page holds no digit that it never shows. */
static double brief(double number)
{
    return fabs(number) < 1e6 ? strtod(figure_format("%.6g", number).text, NULL) : round(number);
}

/* A flag that is false is left out, and so is a hash that the list of commits has. */
static void put_step(struct history_html *page, const struct series *series,
                     const struct step *step)
{
    struct json_writer *json = &page->json;
    int64_t from = position_of(page, series->points[step->good_point].commit);
    json_open(json, NULL, '{');
    json_put_integer(json, "at", position_of(page, series->points[step->point].commit));
    json_put_integer(json, "from", from);
    json_put_integer(json, "to", position_of(page, series->points[step->bad_point].commit));
    json_put_number(json, "before", brief(step->before));
    json_put_number(json, "after", brief(step->after));
    json_put_number(json, "change", brief(step->change));
    json_put_number(json, "low", brief(step->low));
    json_put_number(json, "high", brief(step->high));
    json_put_number(json, "threshold", brief(step->threshold));
    json_put_text(json, "accepted", step->accepted);
    AUTO_FREE char *why = causes_words(&step->causes);
    if (why)
        json_put_text(json, "why", why);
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
                 {"refuted", step->refuted},
                 {"layout", step->is_layout}};
    FOR_EACH (mark, marks, COUNT_OF(marks))
        if (mark->set)
            json_put_boolean(json, mark->name, true);
    if (from < 0)
        json_put_text(json, "good", step->good);
    json_close(json, '}');
}

/* Each is [first, last, status], of failures at commits in a row. */
static void put_failures(struct history_html *page, const struct series *series)
{
    json_open(&page->json, "failures", '[');
    for (size_t i = 0; i < series->gap_count; i++) {
        const struct gap *first = &series->gaps[i];
        while (i + 1 < series->gap_count && series->gaps[i + 1].status == first->status &&
               series->gaps[i + 1].commit == series->gaps[i].commit + 1)
            i++;
        json_open(&page->json, NULL, '[');
        json_put_integer(&page->json, NULL, position_of(page, first->commit));
        json_put_integer(&page->json, NULL, position_of(page, series->gaps[i].commit));
        json_put_text(&page->json, NULL, benchmark_status_names[first->status]);
        json_close(&page->json, ']');
    }
    json_close(&page->json, ']');
}

/* A failure that lasts is a step too: it began after the last commit that worked, which may be
 * before the page's first. */
static void put_lasting_failure(struct history_html *page, const struct series *series)
{
    size_t good = series->points[series->count - 1].commit;
    FOR_EACH (gap, series->gaps, series->current ? series->gap_count : 0) {
        if (gap->commit <= good)
            continue;
        const struct line_commit *commit = &page->line->items[gap->commit];
        json_open(&page->json, "failing", '{');
        json_put_text(&page->json, "status", benchmark_status_names[gap->status]);
        json_put_integer(&page->json, "at", position_of(page, gap->commit));
        json_put_count(&page->json, "suspects", gap->commit - good);
        json_put_text(&page->json, "good", page->line->items[good].hash);
        json_put_text(&page->json, "hash", commit->hash);
        json_put_text(&page->json, "date", commit->date);
        json_put_text(&page->json, "subject", commit->subject);
        json_close(&page->json, '}');
        return;
    }
}

/* Each is [position, name]. */
static void put_tags(struct history_html *page)
{
    json_open(&page->json, "tags", '[');
    FOR_EACH (tag, page->tags.items, page->tags.count) {
        if (tag->commit < page->first_commit)
            continue;
        json_open(&page->json, NULL, '[');
        json_put_integer(&page->json, NULL, position_of(page, tag->commit));
        json_put_text(&page->json, NULL, tag->name);
        json_close(&page->json, ']');
    }
    json_close(&page->json, ']');
}

static void put_key(struct json_writer *json, const struct series_key *key)
{
    json_put_text(json, "suite", key->suite);
    json_put_text(json, "machine", key->machine.name);
    json_put_text(json, "cpu", key->machine.cpu);
    json_put_text(json, "fingerprint", key->machine.fingerprint);
    json_put_text(json, "benchmark", key->benchmark);
    json_put_text(json, "definition", key->definition);
    json_put_text(json, "metric", key->metric);
    json_put_text(json, "unit", key->unit);
    json_put_text(json, "meter", key->meter);
    json_put_text(json, "scope", key->scope);
    json_put_boolean(json, "higherIsBetter", key->higher_is_better);
    json_put_boolean(json, "major", metric_name_shown(key->metric) == SHOWN_BY_DEFAULT);
}

void history_html_add(struct history_html *page, const struct series *series,
                      const struct steps *steps)
{
    struct series shown = series_since(series, page->first_commit);
    if (!shown.count && !shown.gap_count)
        return;
    AUTO_FREE struct point *kept = alloc_zeroed(shown.count, sizeof *kept);
    size_t measured = shown.count;
    shown.count = downsample_points(&shown, steps, series->count - measured,
                                    allowance_for(page->allowance, series), kept);
    shown.points = kept;
    page->downsampled_count += shown.count < measured;
    text_printf(page->out, "<script type=\"text/plain\" id=\"points-%zu\">", page->series_count++);
    int exponent = points_pack(&shown, page->first_commit, page->out);
    text_append(page->out, "</script>\n");

    struct json_writer *json = &page->json;
    json_open(json, NULL, '{');
    put_key(json, &series->key);
    json_put_integer(json, "exponent", exponent);
    json_put_count(json, "count", shown.count);
    json_put_count(json, "measured", measured);
    if (shown.count)
        json_put_integer(json, "first", position_of(page, shown.points->commit));
    json_put_integer(json, "last", position_of(page, series->points[series->count - 1].commit));
    json_put_boolean(json, "current", series->current);
    json_put_boolean(json, "tooShort", steps->too_short > 0);
    json_open(json, "steps", '[');
    FOR_EACH (step, steps->items, steps->count)
        if (series->points[step->point].commit >= page->first_commit)
            put_step(page, series, step);
    json_close(json, ']');
    put_failures(page, &shown);
    put_lasting_failure(page, series);
    json_close(json, '}');
}

void history_html_end(struct history_html *page, const struct string_list *uncharted)
{
    static const char *const scripts[] = {embedded_dygraph_js,       embedded_history_numbers_js,
                                          embedded_history_data_js,  embedded_history_view_js,
                                          embedded_history_plot_js,  embedded_history_details_js,
                                          embedded_history_chart_js, embedded_history_changes_js,
                                          embedded_history_range_js, embedded_history_js};
    struct json_writer *json = &page->json;
    json_close(json, ']');
    json_open(json, "commits", '[');
    for (size_t i = page->first_commit; i < page->line->count; i++) {
        json_open(json, NULL, '[');
        json_put_text(json, NULL, page->line->items[i].hash);
        json_put_text(json, NULL, page->line->items[i].date);
        json_put_text(json, NULL, page->line->items[i].subject);
        json_close(json, ']');
    }
    json_close(json, ']');
    put_tags(page);
    json_put_texts(json, "uncharted", uncharted);
    json_put_text(json, "commitUrl", page->commit_url);
    json_put_count(json, "earlierCommits", page->first_commit);
    json_put_count(json, "commitsElsewhere", page->line->left_out);
    json_put_boolean(json, "byAncestry", page->line->by_ancestry);
    json_close(json, '}');
    html_data(page->out, "index", &page->index);
    FOR_EACH (script, scripts, COUNT_OF(scripts))
        html_script(page->out, *script);
    html_end(page->out);
}

void history_html_release(struct history_html *page)
{
    text_release(&page->index);
    line_tags_release(&page->tags);
}

#include "harness/report/result/benchmark_html.h"

#include <math.h>

#include "harness/report/profile/explanation_page.h"
#include "harness/report/render/html.h"
#include "harness/report/render/json.h"
#include "harness/report/result/default_metrics.h"
#include "harness/report/result/distribution_plot.h"
#include "harness/report/result/wording.h"

enum { FUNCTIONS_LISTED = 10 };

/* Either may be NULL. */
struct sides {
    const struct benchmark *base;
    const struct benchmark *head;
};

bool comparison_is_notable(const struct result *result, const struct comparison *comparison)
{
    return comparison->gated || comparison->primary ||
           (comparison_has_moved(comparison) &&
            metric_shown(run_benchmark(result_head(result), comparison->benchmark, 0),
                         comparison->metric) != SHOWN_IF_VERBOSE);
}

void comparison_html_badge(struct text *out, const struct comparison *comparison)
{
    AUTO_FREE char *classes = alloc_format("badge %s", tone_names[comparison_tone(comparison)]);
    html_element(out, "span", classes, "%s%s", wording_standing(comparison).text,
                 wording_grounds(comparison).text);
}

/* A paired verdict rests on two runs of one sitting, and any other on the benchmark's last run. */
static struct sides find_sides(const struct result *result, const struct comparison *row)
{
    struct sides latest = {0};
    for (size_t i = result->runs.count; i-- > 0;) {
        const struct run *run = &result->runs.items[i];
        struct sides sides = {.head = run_benchmark(run, row->benchmark, 0)};
        if (!sides.head || run->role == ROLE_BASE)
            continue;
        const struct run *base = result_base_of(result, run);
        bool paired = base && string_equal(base->sitting, run->sitting);
        sides.base = base ? run_benchmark(base, row->benchmark, 0) : NULL;
        if (paired || row->basis == BASIS_HISTORY)
            return sides;
        latest = latest.head ? latest : sides;
    }
    return latest;
}

static const struct metric *samples_of(const struct benchmark *benchmark,
                                       const struct comparison *row)
{
    enum round_mode mode = row->basis == BASIS_TANDEM ? ROUND_TANDEM : ROUND_SOLO;
    const struct metric *metric = benchmark ? benchmark_metric(benchmark, row->metric, mode) : NULL;
    return metric_has_samples(metric) ? metric : NULL;
}

static void put_metric(const struct page *page, const struct result *result,
                       const struct comparison *row)
{
    struct text *out = page->out;
    struct sides sides = find_sides(result, row);
    const struct metric *base = samples_of(sides.base, row);
    const struct metric *head = samples_of(sides.head, row);
    AUTO_FREE char *remark = wording_explanation(row);
    if (!head && (!remark || comparison_fails_benchmark(row)))
        return;
    text_append(out, "<figure><figcaption>");
    html_element(out, "b", NULL, "%s", row->metric);
    if (isfinite(row->delta))
        html_element(out, "b", tone_names[comparison_tone(row)], "%s", wording_change(row).text);
    comparison_html_badge(out, row);
    text_append(out, "</figcaption>\n");
    if (base && head && !metric_same_series(base, head))
        base = NULL;
    if (head)
        distribution_plot_sides(out, base, head, row->base);
    bool paired = base && head && row->basis != BASIS_HISTORY;
    if (paired && string_equal(row->metric, METRIC_WALL_TIME) &&
        metric_has_samples(benchmark_metric(sides.head, METRIC_QUEUE_TIME, ROUND_SOLO)))
        page_item(page, TONE_FAINT,
                  "the samples include waiting for a CPU, which the change leaves out");
    else if (paired)
        distribution_plot_rounds(out, base, head, row);
    if (row->basis == BASIS_HISTORY && row->evidence)
        page_item(page, TONE_FAINT, "judged against %zu earlier sitting%s", row->evidence,
                  row->evidence == 1 ? "" : "s");
    if (row->accepted && row->verdict == VERDICT_REGRESSION)
        page_item(page, TONE_PLAIN, "accepted: %s", row->accepted);
    if (remark)
        page_item(page, TONE_PLAIN, "%s", remark);
    text_append(out, "</figure>\n");
}

static void put_metrics(const struct page *page, const struct result *result,
                        const struct comparison *worst, bool notable)
{
    const struct comparison *end = result->comparisons.items + result->comparisons.count;
    AUTO(text) figures = {0};
    for (const struct comparison *row = worst; row < end; row++)
        if (string_equal(row->benchmark, worst->benchmark) &&
            comparison_is_notable(result, row) == notable)
            put_metric(&(struct page){.out = &figures, .html = true}, result, row);
    if (figures.length)
        text_printf(page->out, "%s<div class=\"figures\">\n%s</div>%s\n",
                    notable ? "" : "<details><summary>Other metrics</summary>", figures.data,
                    notable ? "" : "</details>");
}

static void put_remarks(const struct page *page, const struct benchmark *benchmark)
{
    if (benchmark->failure)
        page_item(page, TONE_BAD, "%s", benchmark->failure);
    FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count)
        page_item(page, TONE_DOUBTFUL, "%s", caveat->message);
    if (benchmark->method && !benchmark->failure)
        page_item(page, TONE_FAINT, "%s", benchmark->method);
}

static const char *why_not_profiled(const struct result *result, const struct comparison *worst)
{
    if (worst->verdict == VERDICT_FAILED || worst->verdict == VERDICT_NEW ||
        worst->verdict == VERDICT_REMOVED)
        return "there are not two sides to profile.";
    if (result->kind == RESULT_RUN)
        return "`run` profiles only with --explain, and only what it measures again to confirm.";
    if (comparison_has_moved(worst))
        return "it was not profiled. `compare` and `versus` do that as they measure; --stored, "
               "--explain=never and `merge` do not.";
    return "it did not clearly change, so it was not profiled. --explain=always profiles anyway.";
}

static void put_graphs(const struct page *page, const struct explanation *explanation,
                       size_t number)
{
    AUTO(text) pictures = {0};
    struct json_writer json = {.out = &pictures};
    json_open(&json, NULL, '{');
    for (size_t kind = 0; kind < GRAPH_KIND_COUNT; kind++)
        json_put_text(&json, graph_kind_names[kind], explanation->pictures[kind]);
    json_close(&json, '}');
    AUTO_FREE char *id = alloc_format("graphs-%zu", number);
    html_data(page->out, id, &pictures);
    text_printf(page->out,
                "<div class=\"flames\" data-graphs=\"%s\"><noscript>The flame graph needs "
                "JavaScript.</noscript></div>\n",
                id);
}

static void put_profile(const struct page *page, const struct result *result,
                        const struct comparison *worst)
{
    bool any = false;
    FOR_EACH (explanation, result->explanations, result->explanation_count) {
        if (!string_equal(explanation->benchmark, worst->benchmark) || explanation->repeated)
            continue;
        any = true;
        AUTO_FREE char *metrics = explanation_metrics(explanation);
        page_heading(page, TONE_STRONG, "Which functions changed: %s", metrics);
        explanation_body(page, explanation, FUNCTIONS_LISTED);
        if (explanation->pictures[GRAPH_DIFF])
            put_graphs(page, explanation, (size_t)(explanation - result->explanations));
        else if (!explanation->failure)
            page_item(page, TONE_FAINT, "No flame graph: a result document does not carry one.");
    }
    if (!any)
        page_item(page, TONE_FAINT, "No flame graph: %s", why_not_profiled(result, worst));
}

void benchmark_html_judged(const struct page *page, const struct result *result,
                           const struct comparison *worst)
{
    struct sides sides = find_sides(result, worst);
    if (sides.head)
        put_remarks(page, sides.head);
    put_metrics(page, result, worst, true);
    put_metrics(page, result, worst, false);
    put_profile(page, result, worst);
}

void benchmark_html_samples(const struct page *page, const struct benchmark *benchmark)
{
    put_remarks(page, benchmark);
    text_append(page->out, "<div class=\"figures\">\n");
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (!metric_has_samples(metric) ||
            (!page->verbose && metric_shown(benchmark, metric->name) != SHOWN_BY_DEFAULT))
            continue;
        text_append(page->out, "<figure><figcaption>");
        html_element(page->out, "b", NULL, "%s", metric->name);
        text_append(page->out, "</figcaption>\n");
        distribution_plot_sides(page->out, NULL, metric, NAN);
        text_append(page->out, "</figure>\n");
    }
    text_append(page->out, "</div>\n");
}

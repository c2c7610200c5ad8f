#include "harness/report/result/stat_page.h"

#include <math.h>

#include "core/run/topdown.h"
#include "harness/report/render/number.h"
#include "harness/report/result/event_row.h"
#include "harness/report/result/perf_ratios.h"
#include "harness/report/result/summary_page.h"
#include "harness/report/result/timeline_page.h"
#include "harness/report/result/topdown_tree.h"
#include "stats/summary.h"

enum { NAME_WIDTH = 26, LABEL_WIDTH = 24 };

/* As in perf, this is the standard error of the mean. */
static void put_noise(const struct page *page, const struct summary *summary)
{
    double percent = 100 * summary->standard_error / fabs(summary->mean);
    if (isfinite(percent))
        page_span(page,
                  percent >= 10  ? TONE_BAD
                  : percent >= 5 ? TONE_DOUBTFUL
                                 : TONE_PLAIN,
                  "  ( +- %5.2f%% )", percent);
}

static void put_derived(const struct page *page, struct derived derived)
{
    if (isnan(derived.value)) {
        page_span(page, TONE_PLAIN, "%*s", LABEL_WIDTH + 12, "");
        return;
    }
    page_span(page, TONE_PLAIN, " # ");
    page_span(page, derived.tone, "%*.*f%s", 8 - derived.percent, derived.decimals, derived.value,
              derived.percent ? "%" : "");
    page_span(page, TONE_PLAIN, " %-*s", LABEL_WIDTH, derived.label);
}

void stat_page_counter(const struct page *page, const struct benchmark *benchmark,
                       const struct metric *metric)
{
    AUTO(event_row) row = event_row_of(metric);
    if (row.absence) {
        page_span(page, TONE_FAINT, "%18s      %-*s # %s", row.absence, NAME_WIDTH, row.name,
                  metric->reason ? metric->reason : "");
        page_end_line(page);
        return;
    }
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    page_span(page, TONE_PLAIN, "%18s %-4s %-*s", number_grouped(row.value, row.decimals).text,
              row.unit, NAME_WIDTH, row.name);
    put_derived(page, derived_of(benchmark, metric));
    put_noise(page, &summary);
    if (metric->uncounted_share > 0)
        page_span(page, TONE_DOUBTFUL, "  (%.2f%%)", 100 * (1 - metric->uncounted_share));
    page_end_line(page);
}

static void put_total(const struct page *page, const struct benchmark *benchmark, const char *name,
                      const char *label)
{
    const struct metric *metric = benchmark_metric(benchmark, name, ROUND_SOLO);
    if (!metric_has_samples(metric))
        return;
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    bool time = string_equal(metric->unit, UNIT_SECONDS);
    page_span(page, TONE_PLAIN, "%18s %-*s", number_grouped(summary.mean, time ? 6 : 0).text,
              NAME_WIDTH + LABEL_WIDTH + 17, label);
    put_noise(page, &summary);
    page_end_line(page);
}

static void put_spread(const struct page *page, const struct benchmark *benchmark)
{
    static const char *const names[] = {METRIC_WALL_TIME, METRIC_CPU_TIME};
    AUTO(table) table =
        table_with_columns(" ,mean,stddev,median,min,max,95% interval of the mean", "lrrrrrr");
    FOR_EACH (name, names, COUNT_OF(names)) {
        const struct metric *metric = benchmark_metric(benchmark, *name, ROUND_SOLO);
        if (!metric || metric->sample_count < 2)
            continue;
        struct summary summary = summary_of(metric->samples, metric->sample_count);
        struct interval interval = summary_interval(&summary, 0.05);
        double figures[] = {summary.mean, summary.stddev, summary.median, summary.min, summary.max};
        table_cell(&table, TONE_PLAIN, "%s", *name);
        FOR_EACH (figure, figures, COUNT_OF(figures))
            table_cell(&table, TONE_PLAIN, "%s", number_quantity(*figure, metric->unit).text);
        table_cell(&table, TONE_PLAIN, "%s to %s",
                   number_quantity(fmax(interval.low, 0), metric->unit).text,
                   number_quantity(interval.high, metric->unit).text);
    }
    page_table(page, &table);
}

static void put_benchmark(const struct page *page, const struct benchmark *benchmark)
{
    size_t runs = benchmark->metrics[0].sample_count;
    page_span(page, TONE_PLAIN, " Performance counter stats for '%s'", benchmark->command);
    if (runs > 1)
        page_span(page, TONE_PLAIN, " (%zu runs)", runs);
    text_append(page->out, ":\n\n");
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (!metric_is_builtin(metric->name) &&
            !topdown_node_of(metric->name, &(struct topdown_node){0}))
            stat_page_counter(page, benchmark, metric);
    page_gap(page);
    put_total(page, benchmark, METRIC_WALL_TIME, "seconds time elapsed");
    put_total(page, benchmark, METRIC_USER_TIME, "seconds user");
    put_total(page, benchmark, METRIC_SYS_TIME, "seconds sys");
    put_total(page, benchmark, METRIC_MAX_RSS, "bytes peak memory");
    put_spread(page, benchmark);
    topdown_tree_write(page, benchmark);
    page_gap(page);
}

void stat_page(const struct page *page, const struct result *result)
{
    const struct run *run = result_head(result);
    if (result->timeline) {
        timeline_page(page, result->timeline);
        text_append_char(page->out, '\n');
    }
    if (page->markdown)
        summary_table(&(struct page){.out = page->out, .markdown = true, .verbose = true}, run);
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        if (page->markdown)
            topdown_tree_write(page, benchmark);
        else if (benchmark->metric_count)
            put_benchmark(page, benchmark);
    summary_remarks(page, run, false);
}

#include "harness/report/result/summary_page.h"

#include <math.h>

#include "harness/report/render/number.h"
#include "harness/report/result/default_metrics.h"
#include "stats/summary.h"

static void add_row(struct table *table, const char *benchmark, const struct metric *metric)
{
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    double relative_error = summary.standard_error / fabs(summary.mean);
    TABLE_CELLS(table, TONE_PLAIN, benchmark, metric->name);
    table_cell(table, TONE_STRONG, "%s", number_quantity(summary.mean, metric->unit).text);
    table_cell(table, TONE_PLAIN, "%s", number_percent(relative_error).text);
    double figures[] = {summary.stddev, summary.median, summary.min, summary.max};
    FOR_EACH (figure, figures, COUNT_OF(figures))
        table_cell(table, TONE_PLAIN, "%s", number_quantity(*figure, metric->unit).text);
    table_cell(table, TONE_PLAIN, "%zu", summary.count);
}

void summary_table(const struct page *page, const struct run *run)
{
    AUTO(table) table =
        table_with_columns("benchmark,metric,mean,+-,stddev,median,min,max,runs", "wwrrrrrrr");
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            if (metric->mode == ROUND_SOLO && metric_has_samples(metric) &&
                (page->verbose || metric_shown(benchmark, metric->name) == SHOWN_BY_DEFAULT))
                add_row(&table, benchmark->name, metric);
    page_table(page, &table);
}

void summary_remarks(const struct page *page, const struct run *run, bool named)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        AUTO_FREE char *whose = named ? alloc_format("%s: ", benchmark->name) : alloc_string("");
        if (benchmark->failure)
            page_item(page, TONE_BAD, "%s%s", whose, benchmark->failure);
        FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count)
            page_item(page, TONE_DOUBTFUL, "%s%s", whose, caveat->message);
    }
}

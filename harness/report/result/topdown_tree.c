#include "harness/report/result/topdown_tree.h"

#include <math.h>

#include "core/run/topdown.h"
#include "harness/report/render/number.h"
#include "stats/summary.h"

/* Well-tuned code loses about this much in each category, so less is no bottleneck. */
static const double LEAST_BOTTLENECK = 0.15;
static const double LEAST_SHIFT = 0.02;
enum { BAR_COLUMNS = 20 };

/* NaN where there is none. */
static double fraction_of(const struct benchmark *benchmark, const struct topdown_node *node)
{
    const struct metric *metric = benchmark_leading_metric(benchmark, node->name);
    return metric_has_samples(metric) ? summary_of(metric->samples, metric->sample_count).mean
                                      : NAN;
}

static const struct topdown_node *largest_child(const struct benchmark *benchmark,
                                                const struct topdown_node *parent, bool useful)
{
    const struct topdown_node *largest = NULL;
    double most = 0;
    FOR_EACH (node, topdown_nodes, topdown_node_count) {
        double fraction = fraction_of(benchmark, node);
        if (topdown_node_is_child(node, parent) && node->useful == useful && fraction > most) {
            largest = node;
            most = fraction;
        }
    }
    return largest;
}

static const struct topdown_node *find_bottleneck(const struct benchmark *benchmark)
{
    const struct topdown_node *node = largest_child(benchmark, NULL, false);
    if (!node || fraction_of(benchmark, node) < LEAST_BOTTLENECK)
        node = largest_child(benchmark, NULL, true);
    for (const struct topdown_node *child;
         node && (child = largest_child(benchmark, node, node->useful));)
        node = child;
    return node;
}

static void add_row(struct table *table, const struct topdown_node *node,
                    const struct metric *metric, bool is_bottleneck)
{
    enum tone tone = is_bottleneck ? TONE_STRONG : TONE_PLAIN;
    struct summary summary = summary_of(metric->samples, metric->sample_count);
    AUTO(text) bar = {0};
    if (summary.mean > 0)
        text_repeat(&bar, "█", (size_t)lround(fmin(summary.mean, 1) * BAR_COLUMNS));
    AUTO(text) remarks = {0};
    if (is_bottleneck)
        text_append(&remarks, "<== bottleneck");
    if (!metric_has_samples(metric))
        text_append(&remarks, metric->reason ? metric->reason : "not counted");
    else if (metric->uncounted_share > 0)
        text_printf(&remarks, "%s(counted %s of the time)", remarks.length ? " " : "",
                    number_percent(1 - metric->uncounted_share).text);

    table_cell(table, tone, "%*s%s", 2 * (topdown_node_level(node) - 1), "", node->label);
    table_cell(table, tone, "%s", number_quantity(summary.mean, UNIT_FRACTION).text);
    table_cell(table, TONE_FAINT, "%s",
               summary.count > 1 ? number_quantity(summary.stddev, UNIT_FRACTION).text : "");
    table_cell(table, node->useful ? TONE_GOOD : TONE_DOUBTFUL, "%s", text_string(&bar));
    table_cell(table, tone, "%s", text_string(&remarks));
}

void topdown_tree_write(const struct page *page, const struct benchmark *benchmark)
{
    const struct topdown_node *bottleneck = find_bottleneck(benchmark);
    AUTO(table) table = table_with_columns("top-down,share,stddev, , ", "lrrll");
    const struct metric *last = NULL;
    bool counted = false;
    FOR_EACH (node, topdown_nodes, topdown_node_count) {
        const struct metric *metric = benchmark_leading_metric(benchmark, node->name);
        if (!metric)
            continue;
        add_row(&table, node, metric, node == bottleneck);
        counted |= metric_has_samples(metric);
        last = metric;
    }
    if (!last)
        return;
    if (!counted) {
        page_gap(page);
        page_item(page, TONE_DOUBTFUL, "No top-down analysis: %s.",
                  last->reason ? last->reason : "nothing was counted");
        return;
    }
    page_table(page, &table);
    if (!bottleneck) {
        page_item(page, TONE_PLAIN, "No kind of stall stands out.");
        return;
    }
    page_item(page, TONE_PLAIN, "%s", bottleneck->meaning);
    page_item(page, TONE_PLAIN, "To see where: benchreg profile --event %s -- CMD",
              bottleneck->sample);
}

/* Shares of a whole move together, so the largest move is the one to tell. */
static const struct comparison *largest_shift(const struct comparisons *comparisons,
                                              const char *benchmark,
                                              const struct topdown_node *parent)
{
    const struct comparison *largest = NULL;
    double most = LEAST_SHIFT;
    FOR_EACH (comparison, comparisons->items, comparisons->count) {
        const struct topdown_node *node = topdown_node_find(comparison->metric);
        if (!node || node->useful || !topdown_node_is_child(node, parent) ||
            !string_equal(comparison->benchmark, benchmark))
            continue;
        bool clear = comparison->low > 0 || comparison->high < 0 ||
                     comparison->verdict == VERDICT_REGRESSION;
        double size = fabs(comparison->head - comparison->base);
        if (clear && size >= most) {
            largest = comparison;
            most = size;
        }
    }
    return largest;
}

char *topdown_shift_describe(const struct comparisons *comparisons, const char *benchmark)
{
    AUTO(text) words = {0};
    const struct topdown_node *node = NULL;
    for (const struct comparison *shift; (shift = largest_shift(comparisons, benchmark, node));) {
        node = topdown_node_find(shift->metric);
        text_printf(&words, "%s%s %s from %.0f%% to %.0f%%", words.length ? "; within it, " : "",
                    node->label, shift->head > shift->base ? "rose" : "fell", 100 * shift->base,
                    100 * shift->head);
    }
    return node ? text_take(&words) : NULL;
}

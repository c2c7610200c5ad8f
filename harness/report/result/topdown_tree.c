#include "harness/report/result/topdown_tree.h"

#include <math.h>

#include "core/run/topdown.h"
#include "harness/report/render/number.h"
#include "stats/summary.h"

/* Well-tuned code loses about this much in each category, so less is no bottleneck. */
static const double LEAST_BOTTLENECK = 0.15;
static const double LEAST_SHIFT = 0.02;
/* As in toplev, a node's parts say little unless it matters itself. */
static const double LEAST_TO_DESCEND = 0.05;
enum { BAR_COLUMNS = 20 };

struct branch {
    struct topdown_node node;
    const struct metric *metric;
    double fraction; /* NaN where there is none */
};

/* Each parent comes just before its descendants. */
struct tree {
    struct branch *branches;
    size_t count;
};

static void tree_release(struct tree *tree)
{
    free(tree->branches);
}

static void add_children(struct tree *tree, const struct benchmark *benchmark, const char *parent);

static void add_branch(struct tree *tree, const struct benchmark *benchmark, const char *name)
{
    struct branch branch = {.metric = benchmark_leading_metric(benchmark, name), .fraction = NAN};
    if (!branch.metric || topdown_level_of(name) > TOPDOWN_DEEPEST_LEVEL ||
        !topdown_node_of(name, &branch.node))
        return;
    if (metric_has_samples(branch.metric))
        branch.fraction = summary_of(branch.metric->samples, branch.metric->sample_count).mean;
    *ARRAY_PUSH(tree->branches, tree->count) = branch;
    add_children(tree, benchmark, name);
}

static void add_children(struct tree *tree, const struct benchmark *benchmark, const char *parent)
{
    FOR_EACH (node, topdown_nodes, topdown_node_count)
        if (topdown_is_child(node->name, parent))
            add_branch(tree, benchmark, node->name);
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (topdown_is_child(metric->name, parent) && !topdown_node_find(metric->name) &&
            metric == benchmark_leading_metric(benchmark, metric->name))
            add_branch(tree, benchmark, metric->name);
}

static const struct branch *largest_child(const struct tree *tree, const char *parent, bool useful)
{
    const struct branch *largest = NULL;
    FOR_EACH (branch, tree->branches, tree->count)
        if (topdown_is_child(branch->node.name, parent) && branch->node.useful == useful &&
            branch->fraction > (largest ? largest->fraction : 0))
            largest = branch;
    return largest;
}

static const struct branch *find_bottleneck(const struct tree *tree)
{
    const struct branch *branch = largest_child(tree, TOPDOWN_ROOT, false);
    if (!branch || branch->fraction < LEAST_BOTTLENECK)
        branch = largest_child(tree, TOPDOWN_ROOT, true);
    for (const struct branch *child;
         branch && (child = largest_child(tree, branch->node.name, branch->node.useful)) &&
         (topdown_level_of(child->node.name) <= 2 || child->fraction >= LEAST_TO_DESCEND);)
        branch = child;
    return branch;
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

    table_cell(table, tone, "%*s%s", 2 * (topdown_level_of(node->name) - 1), "", node->label);
    table_cell(table, tone, "%s", number_quantity(summary.mean, UNIT_FRACTION).text);
    table_cell(table, TONE_FAINT, "%s",
               summary.count > 1 ? number_quantity(summary.stddev, UNIT_FRACTION).text : "");
    table_cell(table, node->useful ? TONE_GOOD : TONE_DOUBTFUL, "%s", text_string(&bar));
    table_cell(table, tone, "%s", text_string(&remarks));
}

void topdown_tree_write(const struct page *page, const struct benchmark *benchmark)
{
    AUTO(tree) tree = {0};
    add_children(&tree, benchmark, TOPDOWN_ROOT);
    if (!tree.count)
        return;
    const struct branch *bottleneck = find_bottleneck(&tree);
    AUTO(table) table = table_with_columns("top-down,share,stddev, , ", "lrrll");
    const struct metric *last = tree.branches[tree.count - 1].metric;
    bool counted = false;
    size_t left_out = 0;
    int shown_to = 1;
    FOR_EACH (branch, tree.branches, tree.count) {
        int level = topdown_level_of(branch->node.name);
        counted |= metric_has_samples(branch->metric);
        if (level > shown_to && branch != bottleneck) {
            left_out++;
            continue;
        }
        add_row(&table, &branch->node, branch->metric, branch == bottleneck);
        bool leads_there =
            bottleneck && string_starts_with(bottleneck->node.name, branch->node.name);
        shown_to = level + (level == 1 || page->verbose || leads_there ||
                            branch->fraction >= LEAST_TO_DESCEND);
    }
    if (!counted) {
        page_gap(page);
        page_item(page, TONE_DOUBTFUL, "No top-down analysis: %s.",
                  last->reason ? last->reason : "nothing was counted");
        return;
    }
    page_table(page, &table);
    if (left_out)
        page_item(page, TONE_FAINT, "-v also shows the %zu parts of nodes under %.0f%%.", left_out,
                  100 * LEAST_TO_DESCEND);
    if (!bottleneck) {
        page_item(page, TONE_PLAIN, "No kind of stall stands out.");
        return;
    }
    page_item(page, TONE_PLAIN, "%s", bottleneck->node.meaning);
    if (!topdown_node_find(bottleneck->node.name))
        page_item(page, TONE_PLAIN, "`perf list -v` says more of %s.", bottleneck->node.label);
    page_item(page, TONE_PLAIN, "To see where: benchreg profile --event %s -- CMD",
              bottleneck->node.sample);
}

/* Shares of a whole move together, so the largest move is the one to tell. */
static const struct comparison *largest_shift(const struct comparisons *comparisons,
                                              const char *benchmark, const char *parent)
{
    const struct comparison *largest = NULL;
    double most = LEAST_SHIFT;
    FOR_EACH (comparison, comparisons->items, comparisons->count) {
        struct topdown_node node;
        if (!topdown_is_child(comparison->metric, parent) ||
            !topdown_node_of(comparison->metric, &node) || node.useful ||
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
    struct topdown_node node = {.name = TOPDOWN_ROOT};
    for (const struct comparison *shift;
         (shift = largest_shift(comparisons, benchmark, node.name)) &&
         topdown_node_of(shift->metric, &node);) {
        text_printf(&words, "%s%s %s from %.0f%% to %.0f%%", words.length ? "; within it, " : "",
                    node.label, shift->head > shift->base ? "rose" : "fell", 100 * shift->base,
                    100 * shift->head);
    }
    return words.length ? text_take(&words) : NULL;
}

#include "core/profile/function_totals.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/metric.h"

struct branch {
    double total;
    size_t first_child; /* one more than its position, so that 0 is none */
    size_t next_sibling;
};

/* The last is the root. */
static struct branch *link_branches(const struct profile *profile, size_t thread)
{
    struct branch *branches = alloc_zeroed(profile->node_count + 1, sizeof *branches);
    for (size_t i = profile->node_count; i-- > 0;) {
        const struct profile_node *node = &profile->nodes[i];
        if (thread != ALL_THREADS && node->thread != thread)
            continue;
        struct branch *parent =
            &branches[node->parent == PROFILE_ROOT ? profile->node_count : node->parent];
        branches[i].total += node->self;
        branches[i].next_sibling = parent->first_child;
        parent->total += branches[i].total;
        parent->first_child = i + 1;
    }
    return branches;
}

/* Depth first, without recursion: a file's stacks may be of any depth. */
static void add_up(const struct profile *profile, const struct branch *branches,
                   struct function_total *rows)
{
    AUTO_FREE size_t *times_on_stack = alloc_zeroed(profile->function_count + 1, sizeof(size_t));
    for (size_t next = branches[profile->node_count].first_child; next;) {
        size_t at = next - 1;
        const struct profile_node *node = &profile->nodes[at];
        struct function_total *row = &rows[node->function];
        row->self += node->self;
        row->samples += node->samples;
        row->calls += node->calls;
        if (times_on_stack[node->function]++ == 0)
            row->total += branches[at].total;
        for (next = branches[at].first_child; !next && at != PROFILE_ROOT;
             at = profile->nodes[at].parent) {
            times_on_stack[profile->nodes[at].function]--;
            next = branches[at].next_sibling;
        }
    }
}

static int hotter_first(const void *left, const void *right, void *functions)
{
    const struct function_total *a = left;
    const struct function_total *b = right;
    const struct profile_function *named = functions;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    int order = strcmp(named[a->function].name, named[b->function].name);
    return order ? order : strcmp(named[a->function].module, named[b->function].module);
}

struct function_totals function_totals_of(const struct profile *profile, size_t thread)
{
    struct function_totals totals = {
        .rows = alloc_zeroed(profile->function_count + 1, sizeof *totals.rows)};
    AUTO_FREE struct branch *branches = link_branches(profile, thread);
    add_up(profile, branches, totals.rows);
    for (size_t i = 0; i < profile->function_count; i++) {
        struct function_total row = totals.rows[i];
        row.function = i;
        totals.cost += row.self;
        totals.samples += row.samples;
        if (row.total > 0 || row.calls)
            totals.rows[totals.row_count++] = row;
    }
    qsort_r(totals.rows, totals.row_count, sizeof *totals.rows, hotter_first, profile->functions);
    return totals;
}

void function_totals_release(struct function_totals *totals)
{
    free(totals->rows);
    *totals = (struct function_totals){0};
}

double profile_least_unit(const struct profile *profile)
{
    return string_equal(profile->unit, UNIT_SECONDS) ? 1e-9 : 1;
}

double profile_quantum(const struct profile *profile)
{
    double cost = 0;
    double samples = 0;
    FOR_EACH (node, profile->nodes, profile->node_count) {
        cost += node->self;
        samples += (double)node->samples;
    }
    return samples > 0 && cost > 0 ? cost / samples : profile_least_unit(profile);
}

size_t profile_path(const struct profile *profile, size_t node, size_t *functions, size_t most)
{
    size_t depth = 0;
    for (; node != PROFILE_ROOT && depth < most; node = profile->nodes[node].parent)
        functions[depth++] = profile->nodes[node].function;
    return depth;
}

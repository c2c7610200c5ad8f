#include "core/profile/profile_rewrite.h"

#include <assert.h>
#include <sys/param.h>

#include "core/profile/function_totals.h"
#include "core/profile/profile_sum.h"

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) held = (a);                                                                  \
        (a) = (b);                                                                                 \
        (b) = held;                                                                                \
    } while (0)

static size_t *copy_functions(const struct profile *from, const struct renamer *renamer,
                              struct profile *to)
{
    size_t *positions = alloc_zeroed(from->function_count + 1, sizeof *positions);
    for (size_t i = 0; i < from->function_count; i++) {
        const struct profile_function *function = &from->functions[i];
        AUTO_FREE char *renamed = renamer ? renamer->apply(renamer, function->name) : NULL;
        positions[i] = profile_function(to, renamed ? renamed : function->name, function->module);
        profile_add_waits_in(to, positions[i], function->waits_in);
    }
    return positions;
}

static size_t *copy_nodes(const struct profile *from, const size_t *functions, size_t max_stack,
                          struct profile *to)
{
    size_t *positions = alloc_zeroed(from->node_count + 1, sizeof *positions);
    AUTO_FREE size_t *path = alloc_zeroed(MIN(max_stack, from->node_count) + 1, sizeof *path);
    for (size_t i = 0; i < from->node_count; i++) {
        const struct profile_node *node = &from->nodes[i];
        size_t depth = profile_path(from, i, path, max_stack ? max_stack : 1);
        size_t at =
            max_stack || node->parent == PROFILE_ROOT ? PROFILE_ROOT : positions[node->parent];
        assert(depth > 0); /* a path holds its own node */
        while (depth--)
            at = profile_node(to, node->thread, at, functions[path[depth]]);
        to->nodes[at].self += node->self;
        to->nodes[at].samples += node->samples;
        to->nodes[at].calls += node->calls;
        positions[i] = at;
    }
    return positions;
}

void profile_rewrite(struct profile *profile, const struct renamer *renamer, size_t max_stack)
{
    if (!renamer && !max_stack)
        return;
    AUTO(profile) copy = {0};
    FOR_EACH (thread, profile->threads, profile->thread_count)
        profile_thread(&copy, thread->command, thread->pid, thread->tid);
    AUTO_FREE size_t *functions = copy_functions(profile, renamer, &copy);
    AUTO_FREE size_t *nodes = copy_nodes(profile, functions, max_stack, &copy);
    profile_add_address_costs(&copy, profile, functions);
    FOR_EACH (sample, profile->timed_samples, profile->timed_sample_count)
        sample->node = nodes[sample->node];
    FOR_EACH (span, profile->spans, profile->span_count)
        span->node = nodes[span->node];
    FOR_EACH (snapshot, profile->snapshots, profile->snapshot_count)
        snapshot->node = snapshot->node == PROFILE_ROOT ? PROFILE_ROOT : nodes[snapshot->node];
    SWAP(profile->functions, copy.functions);
    SWAP(profile->function_count, copy.function_count);
    SWAP(profile->threads, copy.threads);
    SWAP(profile->nodes, copy.nodes);
    SWAP(profile->node_count, copy.node_count);
    SWAP(profile->address_costs, copy.address_costs);
    SWAP(profile->address_cost_count, copy.address_cost_count);
    SWAP(profile->index, copy.index);
}

void profile_scale(struct profile *profile, double factor)
{
    FOR_EACH (node, profile->nodes, profile->node_count)
        node->self *= factor;
    FOR_EACH (entry, profile->address_costs, profile->address_cost_count)
        entry->self *= factor;
    FOR_EACH (sample, profile->timed_samples, profile->timed_sample_count)
        sample->cost *= factor;
}

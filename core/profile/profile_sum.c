#include "core/profile/profile_sum.h"

static void copy_timelines(struct profile *sum, const struct profile *part, const size_t *nodes)
{
    if (sum->span_count || sum->snapshot_count)
        return;
    sum->sure_span_ns = part->sure_span_ns;
    FOR_EACH (span, part->spans, part->span_count)
        *ARRAY_PUSH(sum->spans, sum->span_count) =
            (struct profile_span){nodes[span->node], span->start_ns, span->duration_ns};
    FOR_EACH (snapshot, part->snapshots, part->snapshot_count)
        *ARRAY_PUSH(sum->snapshots, sum->snapshot_count) = (struct heap_snapshot){
            snapshot->node == PROFILE_ROOT ? PROFILE_ROOT : nodes[snapshot->node], snapshot->time_s,
            snapshot->bytes};
}

void profile_add_address_costs(struct profile *sum, const struct profile *part,
                               const size_t *functions)
{
    FOR_EACH (entry, part->address_costs, part->address_cost_count) {
        size_t function = functions[entry->function];
        size_t position =
            profile_line_cost(sum, function, entry->address, entry->file, entry->line);
        sum->address_costs[position].self += entry->self;
        if (!sum->functions[function].binary)
            sum->functions[function].binary = alloc_string(part->functions[entry->function].binary);
    }
}

void profile_add(struct profile *sum, const struct profile *part)
{
    if (sum->snapshot_count) /* two peaks do not add up to one */
        return;
    if (part->source)
        profile_describe(sum, part->source, part->event, part->unit);
    sum->counts_calls = part->counts_calls;
    sum->is_of_waits = part->is_of_waits;
    sum->lists_unreached = part->lists_unreached;
    sum->lost_samples += part->lost_samples;
    sum->allocated_bytes += part->allocated_bytes;
    FOR_EACH (caveat, part->caveats.items, part->caveats.count)
        caveats_add(&sum->caveats, caveat->kind, "%s", caveat->message);

    AUTO_FREE size_t *functions = alloc_zeroed(part->function_count, sizeof *functions);
    AUTO_FREE size_t *threads = alloc_zeroed(part->thread_count, sizeof *threads);
    AUTO_FREE size_t *nodes = alloc_zeroed(part->node_count, sizeof *nodes);
    for (size_t i = 0; i < part->function_count; i++) {
        functions[i] = profile_function(sum, part->functions[i].name, part->functions[i].module);
        profile_add_waits_in(sum, functions[i], part->functions[i].waits_in);
    }
    for (size_t i = 0; i < part->thread_count; i++) {
        const struct profile_thread *thread = &part->threads[i];
        threads[i] = profile_thread(sum, thread->command, thread->pid, thread->tid);
    }
    for (size_t i = 0; i < part->node_count; i++) {
        const struct profile_node *node = &part->nodes[i];
        size_t parent = node->parent == PROFILE_ROOT ? PROFILE_ROOT : nodes[node->parent];
        nodes[i] = profile_node(sum, threads[node->thread], parent, functions[node->function]);
        struct profile_node *into = &sum->nodes[nodes[i]];
        into->self += node->self;
        into->samples += node->samples;
        into->calls += node->calls;
    }
    profile_add_address_costs(sum, part, functions);
    FOR_EACH (sample, part->timed_samples, part->timed_sample_count)
        *ARRAY_PUSH(sum->timed_samples, sum->timed_sample_count) =
            (struct timed_sample){nodes[sample->node], sample->time_s, sample->cost};
    copy_timelines(sum, part, nodes);
}

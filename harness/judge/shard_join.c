#include "harness/judge/shard_join.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/verdict/sharded_result.h"

static bool holds_run(const struct result *joined, const char *id)
{
    FOR_EACH (run, joined->runs.items, joined->runs.count)
        if (string_equal(run->id, id))
            return true;
    return false;
}

static void move_into(struct result *joined, struct result *shard)
{
    const char *machine = result_head(shard)->machine.name;
    FOR_EACH (comparison, shard->comparisons.items, shard->comparisons.count)
        if (!comparison->machine)
            comparison->machine = alloc_string(machine);
    FOR_EACH (explanation, shard->explanations, shard->explanation_count) {
        if (!explanation->machine)
            explanation->machine = alloc_string(machine);
        *ARRAY_PUSH(joined->explanations, joined->explanation_count) = *explanation;
    }
    shard->explanation_count = 0;
    comparisons_take(&joined->comparisons, &shard->comparisons);
    FOR_EACH (run, shard->runs.items, shard->runs.count)
        runs_take(&joined->runs, run);
}

bool shards_join(struct result *joined, struct result *shard, struct error *err)
{
    if (!shard->runs.count || !sharded_run_is_judged(shard, shard->runs.count - 1))
        return error_set(err, "a shard lacks the run that was judged; run it again");
    if (joined->runs.count && joined->kind != shard->kind)
        return error_set(err, "shards of `run` and of `compare` cannot give one verdict; merge "
                              "them apart");
    joined->kind = shard->kind;
    bool known = true;
    FOR_EACH (run, shard->runs.items, shard->runs.count)
        known = known && holds_run(joined, run->id);
    if (!known)
        move_into(joined, shard);
    result_release(shard);
    *shard = (struct result){0};
    return true;
}

/* A benchmark that has left the config belongs to no shard, so each that knew it reports it. */
void shards_drop_repeated_removals(struct result *joined)
{
    bool by_machine = sharded_repeats_shards(joined);
    struct comparisons *all = &joined->comparisons;
    struct comparisons kept = {0};
    AUTO(comparisons) dropped = {0};
    comparisons_sort_worst_first(all);
    FOR_EACH (row, all->items, all->count) {
        bool repeated = false;
        for (size_t i = kept.count; row->verdict == VERDICT_REMOVED && !repeated && i-- > 0 &&
                                    string_equal(kept.items[i].benchmark, row->benchmark);)
            repeated = kept.items[i].verdict == VERDICT_REMOVED &&
                       string_equal(kept.items[i].metric, row->metric) &&
                       string_equal(kept.items[i].side, row->side) &&
                       (!by_machine || string_equal(kept.items[i].machine, row->machine));
        struct comparisons *into = repeated ? &dropped : &kept;
        *ARRAY_PUSH(into->items, into->count) = *row;
    }
    free(all->items);
    *all = kept;
}

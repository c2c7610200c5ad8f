#include "harness/cmd/merge_shards.h"

#include <stdlib.h>

#include "core/verdict/sharded_result.h"
#include "harness/cli/config_file.h"
#include "harness/cli/output.h"
#include "harness/judge/shard_set.h"

bool result_is_sharded(const struct result *result)
{
    return sharded_shard_count(result) > 0;
}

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

bool shard_verdict_add(struct result *joined, struct result *shard, struct error *err)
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
static void drop_repeated_removals(struct result *joined)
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
                       (!by_machine || string_equal(kept.items[i].machine, row->machine));
        struct comparisons *into = repeated ? &dropped : &kept;
        *ARRAY_PUSH(into->items, into->count) = *row;
    }
    free(all->items);
    *all = kept;
}

/* The shards have judged already. Only the config's `notify` is still of use. */
static bool find_webhooks(struct invocation *invocation, struct error *err)
{
    if (invocation->config_path || options_has(&invocation->options, "no-notify"))
        return true;
    struct error none;
    if (!config_file_find(invocation, NULL, &none))
        observer_note(invocation_observer(invocation), NOTE_STEP,
                      "no config's webhooks are told, because %s", none.message);
    else if (!config_file_parse(invocation, err))
        return false;
    return invocation_prepare_webhooks(invocation, err);
}

bool shard_verdict_conclude(struct invocation *invocation, struct result *joined,
                            const struct string_list *machines, struct error *err)
{
    if (!shard_set_check(joined, machines, err))
        return error_prefix(err, "there is no verdict");
    drop_repeated_removals(joined);
    return find_webhooks(invocation, err) && output_conclude(invocation, joined, true, err);
}

#include "harness/cmd/submit_results.h"

#include <stdlib.h>
#include <string.h>

#include "core/verdict/sharded_result.h"
#include "harness/cli/output.h"
#include "harness/cmd/merge_shards.h"
#include "harness/history/acceptances.h"
#include "harness/watch/backfill.h"

/* Not by merging, which a signal stops: these runs are new, and worth keeping after a Ctrl-C. */
static void store_runs(const struct bench *bench, struct runs *runs)
{
    for (size_t first = 0, end = 0; first < runs->count; first = end + 1) {
        for (end = first; end < runs->count && runs->items[end].benchmark_count;)
            end++;
        if (end > first)
            bench_store(bench, &runs->items[first], end - first);
    }
}

static bool finished(void *context, size_t shard, struct result *result, struct error *err)
{
    struct submit_results *results = context;
    struct result *kept = &results->shards[shard - 1];
    *kept = *result;
    *result = (struct result){0};
    struct store *store = results->invocation->store;
    /* What `run` accepts on a node is stored there only in a copy. */
    bool was_run = kept->kind == RESULT_RUN && kept->runs.count;
    store_runs(&results->invocation->bench, &kept->runs);
    return !was_run || acceptances_remember(store, result_head(kept), &kept->comparisons, err);
}

/* A backfill's next attempt goes on from the commits that this one finished. A failure among them
 * may be the doing of whatever ended the task, so it is left to be tried again. */
static bool cut_short(void *context, struct result *result, struct error *err)
{
    struct submit_results *results = context;
    struct store *store = results->invocation->store;
    AUTO(runs) sound = {0};
    FOR_EACH (run, result->runs.items, result->runs.count)
        if (results->backfills && !run->partial && !run_first_failure(run))
            runs_take(&sound, run);
    store_runs(&results->invocation->bench, &sound);
    bool stored = !sound.count || parcel_add_history(results->parcel, store, err);
    FOR_EACH (run, sound.items, sound.count)
        runs_take(&results->whole.runs, run);
    return stored;
}

struct fanout_receiver submit_results_receiver(struct submit_results *results, size_t shards)
{
    results->shards = alloc_zeroed(shards, sizeof *results->shards);
    results->shard_count = shards;
    return (struct fanout_receiver){finished, cut_short, results};
}

static void warn_if_scattered(const struct submit_results *results)
{
    AUTO(string_list) machines = {0};
    sharded_list_machines(&results->whole, &machines);
    if (machines.count > 1 && results->whole.kind != RESULT_COMPARE)
        observer_note(invocation_observer(results->invocation), NOTE_WARNING,
                      "each of the %zu nodes keeps a history of its own, and the next task may "
                      "get another; let nodes that are alike share one with --machine NAME",
                      machines.count);
}

static void summarise_backfill(const struct page *page, const struct submit_results *results)
{
    const struct runs *runs = &results->whole.runs;
    AUTO(string_list) commits = {0};
    FOR_EACH (run, runs->items, runs->count)
        string_list_add(&commits, run->commit ? run->commit : "");
    string_list_sort_unique(&commits);
    page_heading(page, TONE_STRONG, "%s: %zu commit%s stored now", results->invocation->config.name,
                 commits.count, commits.count == 1 ? "" : "s");
    FOR_EACH (run, runs->items, runs->count) {
        const struct benchmark *failed = run_first_failure(run);
        if (failed && failed->failure && run->commit)
            page_item(page, TONE_BAD, "%.10s: %.*s", run->commit,
                      (int)strcspn(failed->failure, "\n"), failed->failure);
    }
}

static bool conclude_backfill(struct submit_results *results, struct error *err)
{
    struct invocation *invocation = results->invocation;
    struct result *whole = &results->whole;
    whole->kind = RESULT_HISTORY;
    FOR_EACH (shard, results->shards, results->shard_count) {
        FOR_EACH (run, shard->runs.items, shard->runs.count) {
            if (run_first_failure(run))
                invocation->status = STATUS_FAILED;
            runs_take(&whole->runs, run);
        }
    }
    warn_if_scattered(results);
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (invocation->format->for_people)
        summarise_backfill(&page, results);
    else
        invocation->format->write(&page, whole);
    return output_write(invocation, &out, err);
}

bool submit_results_conclude(struct submit_results *results, struct error *err)
{
    if (results->backfills)
        return conclude_backfill(results, err);
    FOR_EACH (shard, results->shards, results->shard_count)
        if (!shard_verdict_add(&results->whole, shard, err))
            return false;
    warn_if_scattered(results);
    return shard_verdict_conclude(results->invocation, &results->whole, &(struct string_list){0},
                                  err);
}

void submit_results_release(struct submit_results *results)
{
    FOR_EACH (shard, results->shards, results->shard_count)
        result_release(shard);
    free(results->shards);
    result_release(&results->whole);
}

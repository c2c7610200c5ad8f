#include "harness/baseline/stored_compare.h"

#include <stdint.h>

#include "harness/baseline/baseline.h"
#include "harness/judge/gate.h"

static bool is_of(const struct run *run, const struct revision *revision,
                  const struct stored_request *request)
{
    return run->commit && string_equal(run->commit, revision->commit) &&
           run->dirty == revision->dirty &&
           (!request->config || string_equal(run->suite, request->config->name)) &&
           (!request->machine || string_equal(run->machine.name, request->machine));
}

static bool count_covered(struct store *store, const struct run *run, const struct config *config,
                          size_t *covered, struct error *err)
{
    AUTO(string_list) names = {0};
    if (!store_list_benchmarks(store, run, &names, err))
        return false;
    string_list_sort_unique(&names);
    *covered = config ? 0 : names.count;
    for (size_t i = 0; config && i < config->benchmark_count; i++)
        *covered += string_list_find_sorted(&names, config->benchmarks[i].name) != NULL;
    return true;
}

/* 0 if the two cannot be held against each other. */
static uint64_t merit(const struct run *base, const struct run *head, size_t covered,
                      const struct machine *here)
{
    if (base == head || !string_equal(base->suite, head->suite) ||
        !machine_equal(&base->machine, &head->machine))
        return 0;
    return (uint64_t)machine_equal(&head->machine, here) << 40 | (uint64_t)covered << 3 |
           (uint64_t)(!base->partial && !head->partial) << 2 |
           (uint64_t)string_equal(base->sitting, head->sitting) << 1 | 1;
}

static bool explain_absence(const struct runs *all, const struct stored_request *request,
                            struct error *err)
{
    const struct revision *sides[] = {request->base, request->head};
    FOR_EACH (side, sides, COUNT_OF(sides)) {
        bool found = false;
        FOR_EACH (run, all->items, all->count)
            found |= is_of(run, *side, request);
        if (!found)
            return error_set(err,
                             "no run of %.10s%s is stored%s%s; leave out --stored to measure it",
                             (*side)->commit ? (*side)->commit : "the working tree",
                             (*side)->dirty ? " with uncommitted changes" : "",
                             request->config ? " for the suite " : "",
                             request->config ? request->config->name : "");
    }
    return error_set(err, "no one machine has stored a run of each side, and results from "
                          "different machines or CPUs are never compared; leave out --stored");
}

static bool is_fellow_shard(const struct run *run, const struct run *of,
                            const struct revision *revision, const struct stored_request *request)
{
    return of->shard.count && run->shard.count == of->shard.count &&
           run->shard.index != of->shard.index &&
           string_equal(run->shard.digest, of->shard.digest) && is_of(run, revision, request) &&
           string_equal(run->suite, of->suite) && machine_equal(&run->machine, &of->machine);
}

static bool borrow_benchmark(struct store *store, const struct run *from, const char *name,
                             struct run *into, struct error *err)
{
    AUTO(run) loaded = {.id = alloc_string(from->id)};
    bool ok = store_load_benchmarks(store, &loaded, name, err);
    FOR_EACH (benchmark, loaded.benchmarks, loaded.benchmark_count)
        *ARRAY_PUSH(into->benchmarks, into->benchmark_count) = *benchmark;
    loaded.benchmark_count = 0;
    return ok;
}

/* Completes a shard from the latest of the others that its machine measured. A pair from one
 * sitting takes only other such pairs, as its samples are judged round by round. */
static bool add_other_shards(struct store *store, const struct stored_request *request,
                             const struct runs *all, struct run *sides, struct error *err)
{
    bool paired = string_equal(sides[0].sitting, sides[1].sitting);
    for (size_t i = all->count; i-- > 0;) {
        struct run *head = &all->items[i];
        if (!is_fellow_shard(head, &sides[1], request->head, request))
            continue;
        struct run *base = NULL;
        FOR_EACH (run, all->items, paired ? all->count : 0)
            if (run != head && string_equal(run->sitting, head->sitting) &&
                is_of(run, request->base, request))
                base = run;
        AUTO(string_list) names = {0};
        if ((base || !paired) && !store_list_benchmarks(store, head, &names, err))
            return false;
        FOR_EACH (name, names.items, names.count)
            if (!run_benchmark(&sides[1], *name, 0) &&
                !(borrow_benchmark(store, head, *name, &sides[1], err) &&
                  (!base || borrow_benchmark(store, base, *name, &sides[0], err))))
                return false;
    }
    sides[0].shard = sides[1].shard = (struct shard){0};
    return true;
}

bool stored_load(const struct measure_context *context, const struct stored_request *request,
                 struct runs *runs, struct error *err)
{
    AUTO(runs) all = {0};
    if (!store_list_runs(context->store, &all, err))
        return false;
    struct run *chosen[2] = {NULL, NULL};
    uint64_t best = 1;
    FOR_EACH (head, all.items, all.count) {
        if (!is_of(head, request->head, request))
            continue;
        size_t covered;
        if (!count_covered(context->store, head, request->config, &covered, err))
            return false;
        FOR_EACH (base, all.items, all.count) {
            uint64_t its = is_of(base, request->base, request)
                               ? merit(base, head, covered, context->machine)
                               : 0;
            if (its >= best) {
                best = its;
                chosen[0] = base;
                chosen[1] = head;
            }
        }
    }
    if (!chosen[0])
        return explain_absence(&all, request, err);
    FOR_EACH (run, chosen, COUNT_OF(chosen)) {
        if (!store_load_benchmarks(context->store, *run, NULL, err))
            return false;
        runs_take(runs, *run);
    }
    return add_other_shards(context->store, request, &all, &runs->items[runs->count - 2], err);
}

static void list_unmeasured(const struct config *config, const struct run *head,
                            struct comparisons *comparisons)
{
    for (size_t i = 0; i < config->benchmark_count; i++) {
        struct benchmark absent = {.name = config->benchmarks[i].name};
        if (run_benchmark(head, absent.name, i))
            continue;
        struct comparison *open = gate_declare_whole(&absent, VERDICT_INCONCLUSIVE, comparisons);
        open->basis = BASIS_HISTORY;
        open->note = alloc_string("the stored run lacks it; use --filter, or leave out --stored");
    }
}

bool stored_judge(struct measure_context *context, const struct stored_request *request,
                  const struct config *config, bool whole_suite, struct result *result,
                  struct error *err)
{
    const struct run *base = &result->runs.items[0];
    struct run *head = &result->runs.items[1];
    if (head->dirty)
        observer_note(context->observer, NOTE_WARNING,
                      "the head is a run of uncommitted changes from %s, which may not be those "
                      "that are here now",
                      head->started);
    list_unmeasured(config, head, &result->comparisons);
    /* Pruned samples no longer pair up by round. */
    bool pruned = run_is_pruned(base) || run_is_pruned(head);
    if (pruned)
        observer_note(context->observer, NOTE_WARNING,
                      "the samples were pruned, so only their medians and quartiles are judged");
    if (string_equal(base->sitting, head->sitting) && !pruned) {
        sitting_judge(config, base, head, 1, &result->comparisons);
        return true;
    }
    AUTO(ancestors) ancestors = {0};
    struct baseline_request baseline = {config, request->repository, request->head, &ancestors,
                                        .whole_suite = whole_suite};
    return ancestors_init(&ancestors, context->store, request->repository, request->base, true,
                          head, err) &&
           baseline_judge(context, &baseline, head, result, err);
}

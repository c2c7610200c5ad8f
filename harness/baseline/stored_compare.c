#include "harness/baseline/stored_compare.h"

#include <stdint.h>

#include "harness/baseline/baseline.h"
#include "harness/config/inner.h"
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
    FOR_EACH (benchmark, config ? config->benchmarks : NULL, config->benchmark_count) {
        *covered += string_list_find_sorted(&names, benchmark->name) && !benchmark->harness;
        FOR_EACH (name, names.items, benchmark->harness ? names.count : 0)
            *covered += benchmark_owns(benchmark, *name);
    }
    return true;
}

/* 0 if the two cannot be held against each other. */
static uint64_t merit(const struct run *base, const struct run *head, size_t covered,
                      const struct machine *here)
{
    if (!string_equal(base->suite, head->suite) || !machine_equal(&base->machine, &head->machine))
        return 0;
    return (uint64_t)machine_equal(&head->machine, here) << 40 | (uint64_t)covered << 3 |
           (uint64_t)(!base->partial && !head->partial) << 2 |
           (uint64_t)string_equal(base->sitting, head->sitting) << 1 | 1;
}

static bool explain_absence(const struct runs *all, const struct stored_request *request,
                            struct error *err)
{
    FOR_EACH (side, request->revisions, request->count) {
        bool found = false;
        FOR_EACH (run, all->items, all->count)
            found |= is_of(run, side, request);
        if (!found)
            return error_set(err,
                             "no run of %.10s%s is stored%s%s; leave out --stored to measure it",
                             side->commit ? side->commit : "the working tree",
                             side->dirty ? " with uncommitted changes" : "",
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

static const struct run *find_in_sitting(const struct runs *all, const struct run *with,
                                         const struct revision *revision,
                                         const struct stored_request *request,
                                         const struct run *except)
{
    FOR_EACH (run, all->items, all->count)
        if (run != except && string_equal(run->sitting, with->sitting) &&
            is_of(run, revision, request))
            return run;
    return NULL;
}

/* Sides from one sitting are judged round by round, so they take a shard only from a sitting that
 * has them all. Gives its base, or NULL. */
static const struct run *base_of_shard(const struct stored_request *request, const struct runs *all,
                                       const struct run *sides, const struct run *head)
{
    for (size_t i = 1; i < request->count; i++)
        if (string_equal(sides[0].sitting, sides[i].sitting) &&
            !find_in_sitting(all, head, &request->revisions[i], request, NULL))
            return NULL;
    return find_in_sitting(all, head, &request->revisions[0], request, head);
}

/* Completes a head's shard from the latest of the others that its machine measured. */
static bool add_other_shards(struct store *store, const struct stored_request *request,
                             const struct runs *all, struct run *sides, size_t side,
                             struct error *err)
{
    bool paired = string_equal(sides[0].sitting, sides[side].sitting);
    for (size_t i = all->count; i-- > 0;) {
        const struct run *head = &all->items[i];
        if (!is_fellow_shard(head, &sides[side], &request->revisions[side], request))
            continue;
        const struct run *base = paired ? base_of_shard(request, all, sides, head) : NULL;
        AUTO(string_list) names = {0};
        if ((base || !paired) && !store_list_benchmarks(store, head, &names, err))
            return false;
        FOR_EACH (name, names.items, names.count)
            if (!run_benchmark(&sides[side], *name, 0) &&
                !(borrow_benchmark(store, head, *name, &sides[side], err) &&
                  (!base || run_benchmark(sides, *name, 0) ||
                   borrow_benchmark(store, base, *name, sides, err))))
                return false;
    }
    return true;
}

struct candidate {
    struct run *run;
    size_t side;
    size_t covered;
};

struct choice {
    struct run *runs[MOST_SIDES];
    uint64_t merit;  /* 0 if some head has no run to hold against this base */
    size_t lateness; /* of the heads' runs */
};

static bool is_chosen(const struct choice *choice, size_t count, const struct run *run)
{
    FOR_EACH (chosen, choice->runs, count)
        if (*chosen == run)
            return true;
    return false;
}

static struct choice choose_heads(struct run *base, const struct candidate *heads, size_t count,
                                  size_t side_count, const struct machine *here)
{
    struct choice choice = {.runs = {base}};
    for (size_t side = 1; side < side_count; side++) {
        uint64_t best = 1;
        size_t place = 0;
        FOR_EACH (head, heads, count) {
            uint64_t its = head->side == side && !is_chosen(&choice, side, head->run)
                               ? merit(base, head->run, head->covered, here)
                               : 0;
            if (its >= best) {
                best = its;
                place = (size_t)(head - heads);
                choice.runs[side] = head->run;
            }
        }
        if (!choice.runs[side])
            return (struct choice){0};
        choice.merit += best;
        choice.lateness += place;
    }
    return choice;
}

static bool choose_runs(const struct measure_context *context, const struct stored_request *request,
                        const struct runs *all, struct choice *best, struct error *err)
{
    AUTO_FREE struct candidate *heads = NULL;
    size_t count = 0;
    FOR_EACH (run, all->items, all->count) {
        for (size_t side = 1; side < request->count; side++) {
            if (!is_of(run, &request->revisions[side], request))
                continue;
            struct candidate *head = ARRAY_PUSH(heads, count);
            *head = (struct candidate){run, side, 0};
            if (!count_covered(context->store, run, request->config, &head->covered, err))
                return false;
        }
    }
    FOR_EACH (base, all->items, all->count) {
        if (!is_of(base, &request->revisions[0], request))
            continue;
        struct choice its = choose_heads(base, heads, count, request->count, context->machine);
        if (its.merit > best->merit || (its.merit == best->merit && its.lateness >= best->lateness))
            *best = its;
    }
    if (!best->merit)
        explain_absence(all, request, err);
    return best->merit > 0;
}

bool stored_load(const struct measure_context *context, const struct stored_request *request,
                 struct runs *runs, struct error *err)
{
    AUTO(runs) all = {0};
    struct choice choice = {0};
    if (!store_list_runs(context->store, &all, err) ||
        !choose_runs(context, request, &all, &choice, err))
        return false;
    FOR_EACH (run, choice.runs, request->count) {
        if (!store_load_benchmarks(context->store, *run, NULL, err))
            return false;
        (*run)->from_history = true;
        runs_take(runs, *run);
    }
    struct run *sides = &runs->items[runs->count - request->count];
    run_name_sides(sides, request->names, request->count);
    for (size_t side = 1; side < request->count; side++)
        if (!add_other_shards(context->store, request, &all, sides, side, err))
            return false;
    FOR_EACH (side, sides, request->count)
        side->shard = (struct shard){0};
    return true;
}

static void list_unmeasured(const struct config *given, const struct run *head,
                            struct comparisons *comparisons)
{
    AUTO(inner_view) view = {0};
    inner_view_of_run(&view, given, head);
    const struct config *config = &view.config;
    for (size_t i = 0; i < config->benchmark_count; i++) {
        struct benchmark absent = {.name = config->benchmarks[i].name};
        if (run_benchmark(head, absent.name, i))
            continue;
        struct comparison *open = gate_declare_whole(&absent, VERDICT_INCONCLUSIVE, comparisons);
        open->basis = BASIS_HISTORY;
        open->note = alloc_string("the stored run lacks it; use --filter, or leave out --stored");
    }
}

static bool judge_head(struct measure_context *context, const struct stored_request *request,
                       struct baseline_request baseline, const struct run *base, struct run *head,
                       struct result *result, struct error *err)
{
    const struct config *config = baseline.config;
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
        sitting_judge(config, base, head, request->count - 1, &result->comparisons);
        return true;
    }
    AUTO(ancestors) ancestors = {0};
    baseline.ancestors = &ancestors;
    return ancestors_init(&ancestors, context->store, request->repository, &request->revisions[0],
                          true, head, err) &&
           baseline_judge(context, &baseline, head, result, err);
}

bool stored_judge(struct measure_context *context, const struct stored_request *request,
                  const struct config *config, bool whole_suite, struct result *result,
                  struct error *err)
{
    const struct run *base = result_base(result);
    bool ok = true;
    for (size_t side = 1; ok && side < request->count; side++) {
        struct run *head = &result->runs.items[side];
        struct baseline_request baseline = {config, request->repository, &request->revisions[side],
                                            .whole_suite = whole_suite,
                                            .other_heads = request->count - 2};
        AUTO(result) own = {0};
        ok = judge_head(context, request, baseline, base, head, &own, err);
        FOR_EACH (comparison, own.comparisons.items, own.comparisons.count)
            alloc_replace(&comparison->side, alloc_string(head->side));
        comparisons_take(&result->comparisons, &own.comparisons);
    }
    return ok;
}

#include "harness/measure/stored.h"

#include "harness/measure/baseline.h"

static bool is_of(const struct run *run, const struct revision *revision,
                  const struct stored_request *request)
{
    return run->commit && string_equal(run->commit, revision->commit) &&
           run->dirty == revision->dirty &&
           (!request->suite || string_equal(run->suite, request->suite)) &&
           (!request->machine || string_equal(run->machine.name, request->machine));
}

/* 0 if the two cannot be held against each other. */
static int merit(const struct run *base, const struct run *head, const struct machine *here)
{
    if (base == head || !string_equal(base->suite, head->suite) ||
        !machine_equal(&base->machine, &head->machine))
        return 0;
    return 1 + string_equal(base->sitting, head->sitting) + 2 * (!base->partial && !head->partial) +
           4 * machine_equal(&head->machine, here);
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
            return error_set(
                err, "no run of %.10s%s is stored%s%s; leave out --stored to measure it",
                (*side)->commit ? (*side)->commit : "the working tree",
                (*side)->dirty ? " with uncommitted changes" : "",
                request->suite ? " for the suite " : "", request->suite ? request->suite : "");
    }
    return error_set(err, "no one machine has stored a run of each side, and results from "
                          "different machines or CPUs are never compared; leave out --stored");
}

bool stored_load(const struct bench *bench, const struct stored_request *request, struct runs *runs,
                 struct error *err)
{
    AUTO(runs) all = {0};
    if (!store_list_runs(bench->store, &all, err))
        return false;
    struct run *chosen[2] = {NULL, NULL};
    int best = 1;
    FOR_EACH (head, all.items, all.count) {
        if (!is_of(head, request->head, request))
            continue;
        FOR_EACH (base, all.items, all.count) {
            int its = is_of(base, request->base, request) ? merit(base, head, bench->machine) : 0;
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
        if (!store_load_benchmarks(bench->store, *run, NULL, err))
            return false;
        runs_take(runs, *run);
    }
    return true;
}

bool stored_judge(struct bench *bench, const struct stored_request *request,
                  const struct config *config, bool whole_suite, struct result *result,
                  struct error *err)
{
    const struct run *base = &result->runs.items[0];
    struct run *head = &result->runs.items[1];
    if (string_equal(base->sitting, head->sitting)) {
        sitting_judge(config, base, head, &result->comparisons);
        return true;
    }
    AUTO(lineage) lineage = {0};
    struct baseline_request baseline = {config, request->repository, request->head, &lineage,
                                        .whole_suite = whole_suite};
    return lineage_init(&lineage, bench->store, request->repository, request->base, true, head,
                        err) &&
           baseline_judge(bench, &baseline, head, result, err);
}

#include "harness/history/prune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/signals.h"
#include "core/base/text.h"
#include "harness/history/run_list.h"
#include "harness/history/step_evidence.h"
#include "harness/history/step_finder.h"
#include "stats/summary.h"

/* After holding the lock for the first, we leave it free for the second: a waiting writer's poll.
 */
static const double BATCH_S = 2;
static const double PAUSE_S = 0.05;

/* How far back from the latest the runs of one suite on one machine have been counted. */
struct source {
    const struct run *last;
    size_t commits;
};

/* Commits on other branches do not use up the allowance, which is for baselines. */
static bool *find_old_runs(const struct runs *runs, const struct prune_request *request)
{
    bool *old = alloc_zeroed(runs->count, sizeof *old);
    AUTO_FREE struct source *sources = NULL;
    size_t source_count = 0;
    for (size_t i = runs->count; i-- > 0;) {
        const struct run *run = &runs->items[i];
        struct source *source = NULL;
        FOR_EACH (known, sources, source_count)
            if (string_equal(known->last->suite, run->suite) &&
                machine_equal(&known->last->machine, &run->machine))
                source = known;
        bool same = source && run->commit && string_equal(source->last->commit, run->commit);
        source = source ? source : ARRAY_PUSH(sources, source_count);
        source->commits += !same && !run->off_branch;
        source->last = run;
        old[i] = source->commits + run->off_branch > request->kept_commits &&
                 (!request->before || (*run->started && strcmp(run->started, request->before) < 0));
    }
    return old;
}

/* Returns how many samples went. */
static size_t thin_metric(struct metric *metric)
{
    size_t count = metric->sample_count;
    if (count <= MOST_THINNED_SAMPLES || metric->pruned.count)
        return 0;
    struct summary summary = summary_of(metric->samples, count);
    if (!isfinite(summary.mean) || !isfinite(summary.stddev))
        return 0;
    metric->pruned = (struct pruning){count, summary.mean, summary.stddev};
    metric->sample_count = samples_thin(metric->samples, count);
    return count - metric->sample_count;
}

/* A comparison confirms or refutes a step only while it has its rounds. */
static bool list_evidence(struct store *store, const struct prune_request *request,
                          struct string_list *used, struct error *err)
{
    struct step_survey survey = {request->filter, .used = used};
    AUTO(steps) steps = {0};
    bool ok = steps_survey(store, &survey, &steps, err);
    string_list_sort_unique(used);
    return ok;
}

static bool thin_run(struct store *store, const char *id, const struct prune_request *request,
                     const struct string_list *used, struct prune_tally *tally, struct error *err)
{
    AUTO(run) run = {0};
    if (!store_load_run(store, id, &run, err))
        return false;
    size_t gone = 0;
    FOR_EACH (benchmark, run.benchmarks, run.benchmark_count) {
        AUTO_FREE char *name = evidence_name(id, benchmark->name);
        if (globs_admit(request->filter.benchmarks, benchmark->name) &&
            !string_list_find_sorted(used, name))
            FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
                gone += thin_metric(metric);
    }
    tally->runs += gone > 0;
    tally->samples += gone;
    return !gone || request->dry_run || store_put(store, &run, err);
}

bool prune_samples(struct store *store, const struct prune_request *request,
                   struct prune_tally *tally, struct error *err)
{
    AUTO(run_list) run_list = {0};
    AUTO(string_list) used = {0};
    if (!run_list_init(&run_list, store, &request->filter, 0, err) ||
        !list_evidence(store, request, &used, err))
        return false;
    const struct runs *runs = &run_list.runs;
    AUTO_FREE bool *old = find_old_runs(runs, request);
    for (size_t next = 0; next < runs->count;) {
        if (next)
            clock_sleep(PAUSE_S);
        if (signals_received())
            return error_set(err, "pruning was interrupted");
        bool ok = (request->dry_run ? store_begin_reading : store_begin)(store, err);
        double end_s = clock_now_s() + BATCH_S;
        for (; ok && next < runs->count && clock_now_s() < end_s; next++)
            ok = !old[next] || thin_run(store, runs->items[next].id, request, &used, tally, err);
        if (!store_end(store, ok, err))
            return false;
    }
    return true;
}

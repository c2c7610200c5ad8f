#include "harness/baseline/baseline.h"

#include <math.h>

#include "adapters/os/signals.h"
#include "harness/baseline/baseline_samples.h"
#include "harness/history/waivers.h"
#include "harness/judge/caveat_checks.h"
#include "harness/judge/history.h"
#include "harness/judge/paired.h"
#include "harness/measure/revisions.h"

/* One for each benchmark of the config. */
struct case_file {
    struct benchmark *benchmark; /* NULL if it was not measured */
    struct comparisons comparisons;
    const char *base;            /* the nearest commit with a sitting that can serve, or NULL */
    const char *confirm_against; /* a commit, while the verdict awaits confirming */
    size_t sittings;
};

static bool judge_by_history(struct bench *bench, const struct baseline_request *request,
                             const struct benchmark_config *config, struct case_file *file,
                             struct error *err)
{
    AUTO(past) past = {0};
    bool read = store_begin_reading(bench->store, err) &&
                past_load(&past, bench->store, request->lineage, file->benchmark, err);
    if (!store_end(bench->store, read, err))
        return false;
    struct judge_rules rules = {&config->thresholds, config_suite_size(request->config)};
    judge_history(&rules, past.sittings.benchmarks, past.sittings.benchmark_count, past.cues,
                  file->benchmark, &file->comparisons);
    file->base = past.nearest_commit;
    file->sittings = past.usable;
    if (history_needs_confirming(&file->comparisons))
        file->confirm_against = file->base;
    return true;
}

static void leave_unconfirmed(struct case_file *file, const char *why)
{
    caveats_add(&file->benchmark->caveats, CAVEAT_UNCONFIRMED,
                "the verdict rests on history alone (%zu earlier sitting%s, the nearest at %.10s), "
                "because %s",
                file->sittings, file->sittings == 1 ? "" : "s", file->confirm_against, why);
    file->confirm_against = NULL;
}

static bool has_an_interval(const struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (comparison->primary && comparison->evidence && comparison->base != 0)
            return isfinite(comparison->low);
    return true;
}

static void adopt_fresh_verdict(struct case_file *file, const struct config *config, size_t index,
                                const struct run *base, const struct run *head)
{
    const struct benchmark *before = run_benchmark(base, file->benchmark->name, index);
    const struct benchmark *after = run_benchmark(head, file->benchmark->name, index);
    const char *failure = after && after->failure ? after->failure : NULL;
    if (!failure && before)
        failure = before->failure;
    if (!before || !after || failure) {
        AUTO_FREE char *why = alloc_format("in a fresh checkout (does it need `inputs`?) %s",
                                           failure ? failure : "nothing was measured");
        leave_unconfirmed(file, why);
        return;
    }
    struct comparisons fresh = {0};
    struct judge_rules rules = {&config->benchmarks[index].thresholds, config_suite_size(config)};
    judge_paired(&rules, before, after, &fresh);
    if (!has_an_interval(&fresh)) {
        comparisons_release(&fresh);
        leave_unconfirmed(file, "confirming had too few rounds; raise -r or --total-budget");
        return;
    }
    /* Only history can know that a metric has gone; those verdicts rest on no sample. */
    FOR_EACH (old, file->comparisons.items, file->comparisons.count) {
        if (!old->gated || old->evidence || old->verdict == VERDICT_NEW ||
            comparisons_find(&fresh, old->metric))
            continue;
        struct comparison *slot = ARRAY_PUSH(fresh.items, fresh.count);
        *slot = *old;
        *old = (struct comparison){0};
    }
    comparisons_release(&file->comparisons);
    file->comparisons = fresh;
    file->confirm_against = NULL;
    FOR_EACH (caveat, after->caveats.items, after->caveats.count)
        if (string_equal(caveat->kind, CAVEAT_IDENTICAL_BUILDS))
            caveats_add(&file->benchmark->caveats, caveat->kind, "%s", caveat->message);
}

/* What worked in the user's tree and failed in a fresh one says nothing about its commit. */
static bool store_what_worked(struct store *store, struct run *sides, struct error *err)
{
    FOR_EACH (side, sides, 2) {
        FOR_EACH (benchmark, side->benchmarks, side->benchmark_count)
            benchmark->status = BENCHMARK_OK; /* one that failed has no samples, and is now blank */
        run_drop_blank_benchmarks(side);
    }
    return !sides[1].benchmark_count || store_save(store, sides, 2, err);
}

/* Confirms, in one sitting, every benchmark whose baseline is `commit`. */
static bool confirm(struct bench *bench, const struct baseline_request *request,
                    struct case_file *files, const char *commit, struct runs *runs,
                    struct error *err)
{
    const struct config *config = request->config;
    AUTO_FREE bool *chosen = alloc_zeroed(config->benchmark_count, sizeof *chosen);
    for (size_t i = 0; i < config->benchmark_count; i++)
        chosen[i] = files[i].benchmark && string_equal(files[i].confirm_against, commit);
    observer_note(bench->observer, NOTE_STEP,
                  "history alone cannot settle this; confirming against %.10s", commit);
    AUTO(revision) base = {0};
    struct revision_pair pair = {
        config,           request->repository, &base, request->revision, chosen,
        request->rebuild, .must_build = true};
    struct error problem;
    struct bench unstored = *bench;
    unstored.store = NULL;
    size_t first = runs->count;
    bool measured = git_resolve(request->repository, commit, &base, &problem) &&
                    revisions_measure(&unstored, &pair, runs, &problem);
    bench->time_left_s = unstored.time_left_s;
    bench->seed = unstored.seed;
    AUTO_FREE char *why =
        measured ? NULL : alloc_format("it could not be measured again: %s", problem.message);
    for (size_t i = 0; i < config->benchmark_count; i++) {
        if (chosen[i] && measured)
            adopt_fresh_verdict(&files[i], config, i, &runs->items[first], &runs->items[first + 1]);
        else if (chosen[i])
            leave_unconfirmed(&files[i], why);
    }
    return runs->count == first || store_what_worked(bench->store, &runs->items[first], err);
}

static bool list_removed(struct store *store, const struct lineage *lineage,
                         const struct config *config, struct comparisons *comparisons,
                         struct error *err)
{
    AUTO(string_list) current = {0};
    AUTO(string_list) before = {0};
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count + config->filtered_count)
        string_list_add(&current, benchmark->name);
    string_list_sort_unique(&current);
    FOR_EACH (run, lineage->nearest_first, lineage->count)
        if (string_equal((*run)->commit, lineage->nearest_first[0]->commit) &&
            !store_list_benchmarks(store, *run, &before, err))
            return false;
    string_list_sort_unique(&before);
    FOR_EACH (name, before.items, before.count)
        if (!string_list_find_sorted(&current, *name))
            gate_declare_whole(&(struct benchmark){.name = *name}, VERDICT_REMOVED, comparisons)
                ->basis = BASIS_HISTORY;
    return true;
}

/* Moves to `all` the comparisons of the files that have the same base as the first. */
static bool close_cases(struct bench *bench, const struct baseline_request *request,
                        const struct run *run, struct case_file *files, size_t count,
                        struct comparisons *all, struct error *err)
{
    struct comparisons alike = {0};
    FOR_EACH (file, files, count)
        if (string_equal(file->base, files->base))
            comparisons_take(&alike, &file->comparisons);
    struct waiver_sources sources = {request->repository, bench->store, request->waivers,
                                     bench->observer};
    bool ok = waivers_apply(&sources, files->base, run, &alike, err);
    comparisons_take(all, &alike);
    return ok;
}

bool baseline_judge(struct bench *bench, const struct baseline_request *request, struct run *run,
                    struct result *result, struct error *err)
{
    const struct config *config = request->config;
    AUTO_FREE struct case_file *files = alloc_zeroed(config->benchmark_count, sizeof *files);
    bool ok = !request->whole_suite ||
              list_removed(bench->store, request->lineage, config, &result->comparisons, err);
    for (size_t i = 0; ok && i < config->benchmark_count; i++) {
        files[i].benchmark = run_benchmark(run, config->benchmarks[i].name, i);
        ok = !files[i].benchmark ||
             judge_by_history(bench, request, &config->benchmarks[i], &files[i], err);
    }
    FOR_EACH (file, files, config->benchmark_count) {
        if (!file->benchmark)
            continue;
        if (ok && file->confirm_against && request->confirm && !signals_received())
            ok = confirm(bench, request, files, file->confirm_against, &result->runs, err);
        if (file->confirm_against)
            leave_unconfirmed(file, request->confirm ? "benchreg was interrupted"
                                                     : "confirming was not asked for");
        doubt_unsettled(file->benchmark, &file->comparisons);
    }
    for (size_t i = 0; i < config->benchmark_count; i++) {
        if (ok && files[i].comparisons.count)
            ok = close_cases(bench, request, run, &files[i], config->benchmark_count - i,
                             &result->comparisons, err);
        comparisons_take(&result->comparisons, &files[i].comparisons);
    }
    return ok;
}

#include "harness/baseline/baseline.h"

#include <math.h>
#include <string.h>

#include "adapters/git/checkout.h"
#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "core/run/toolchain.h"
#include "harness/baseline/baseline_samples.h"
#include "harness/config/inner.h"
#include "harness/history/acceptances.h"
#include "harness/judge/caveat_checks.h"
#include "harness/judge/history.h"
#include "harness/judge/paired.h"
#include "harness/revisions/base_fallback.h"

static const double LARGE_EXCESS = 0.3;

/* One for each benchmark of the config. */
struct benchmark_verdict {
    struct benchmark *benchmark; /* NULL if it was not measured */
    struct comparisons comparisons;
    const char *base;            /* the commit that it is judged against, or NULL */
    const char *confirm_against; /* a commit, while the verdict awaits confirming */
    size_t sittings;
    bool unlike; /* the run is not like the one at that commit, so history cannot clear it */
};

/* What is known of the nearest commit that was run, besides its samples. */
struct predecessor {
    const char *commit;         /* or NULL */
    bool was_run;               /* false: it is only the parent */
    struct string_list removed; /* its benchmarks that the config no longer has */
    struct revision_config config;
    bool config_read;
};

static void predecessor_release(struct predecessor *predecessor)
{
    string_list_release(&predecessor->removed);
    revision_config_release(&predecessor->config);
}

/* For a benchmark that has no history: it may have had another name, suite or machine. */
static bool may_have_existed(struct measure_context *context,
                             const struct baseline_request *request,
                             const struct benchmark_config *benchmark, struct predecessor *before)
{
    if (!before->commit || before->removed.count)
        return before->commit != NULL;
    if (!before->config_read)
        revision_config_read(
            &(struct config_sources){request->config, request->repository, context->observer},
            before->commit, &before->config);
    before->config_read = true;
    const struct config *committed = before->config.committed;
    return committed && !revision_config_lacks(&before->config, request->config, benchmark) &&
           (before->was_run || !string_equal(committed->name, request->config->name));
}

static bool prints_unit(const struct metric *metric)
{
    return metric && string_ends_with(metric->scope, SCOPE_SCALED_SUFFIX);
}

/* As after a change of meter, or of a metric's name. One whose unit has changed is left out,
 * because the ancestor's numbers would be read in the new unit, unless the program prints it. */
static bool has_new_gate(const struct benchmark_verdict *entry,
                         const struct baseline_samples *samples)
{
    const struct benchmark *nearest = samples->sittings.benchmarks;
    while (!history_comparable(nearest, entry->benchmark))
        nearest++;
    FOR_EACH (each, entry->comparisons.items, entry->comparisons.count) {
        const struct metric *then = benchmark_metric(nearest, each->metric, ROUND_SOLO);
        const struct metric *now = benchmark_metric(entry->benchmark, each->metric, ROUND_SOLO);
        if (each->gated && each->verdict == VERDICT_NEW &&
            (!then || string_equal(then->unit, each->unit) || prints_unit(then) ||
             prints_unit(now)))
            return true;
    }
    return false;
}

static bool is_size_in_git(const struct baseline_request *request,
                           const struct benchmark_config *benchmark, const char *name)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric->source != CUSTOM_FILE_SIZE || !string_equal(metric->name, name))
            continue;
        AUTO_FREE char *path = path_join(benchmark->cwd ? benchmark->cwd : ".", metric->pattern);
        return !request->config->build.count && git_tracks(request->repository, path);
    }
    return false;
}

/* An exact value also moves with the environment's size, the checkout's path, or a variable that
 * something reads. Only the size of a tracked file, with no build, needs no second look. */
static bool has_exact_change(const struct baseline_request *request,
                             const struct benchmark_config *benchmark,
                             const struct benchmark_verdict *entry)
{
    FOR_EACH (each, entry->comparisons.items, entry->comparisons.count)
        if (each->gated && each->exact &&
            (each->verdict == VERDICT_REGRESSION || each->verdict == VERDICT_IMPROVEMENT) &&
            !is_size_in_git(request, benchmark, each->metric))
            return true;
    return false;
}

static void note_unlikeness(const struct run *then, const struct run *now,
                            struct benchmark *benchmark)
{
    AUTO_FREE char *tools = toolchain_difference(then->toolchain, now->toolchain);
    if (tools)
        caveats_add(&benchmark->caveats, CAVEAT_TOOLCHAIN,
                    "the run of %.10s had another toolchain (%s), and is no baseline", then->commit,
                    tools);
    else if (!caveats_has(&benchmark->caveats, CAVEAT_REDEFINED))
        caveats_add(&benchmark->caveats, CAVEAT_REDEFINED,
                    "the run of %.10s had another definition, and is no baseline", then->commit);
}

static bool judge_by_history(struct measure_context *context,
                             const struct baseline_request *request, const struct run *run,
                             const struct benchmark_config *config, struct predecessor *before,
                             struct benchmark_verdict *entry, struct error *err)
{
    AUTO(baseline_samples) samples = {0};
    bool read = store_begin_reading(context->store, err) &&
                baseline_samples_load(&samples, context->store, request->ancestors,
                                      entry->benchmark, run->toolchain, err);
    if (!store_end(context->store, read, err))
        return false;
    struct judge_rules rules = {&config->thresholds, config_suite_size(request->config),
                                1 + request->other_heads};
    judge_history(&rules, samples.sittings.benchmarks, samples.sittings.benchmark_count,
                  samples.recent, entry->benchmark, &entry->comparisons);
    entry->base = samples.nearest_commit;
    entry->sittings = samples.usable;
    if (entry->benchmark->status != BENCHMARK_OK)
        return true;
    const char *spoiled = request->confirm ? request->ancestors->spoiled : NULL;
    if (samples.latest && !string_equal(samples.latest->commit, samples.nearest_commit)) {
        note_unlikeness(samples.latest, run, entry->benchmark);
        entry->confirm_against = samples.latest->commit;
        entry->unlike = true;
    } else if (!samples.latest) {
        entry->unlike = may_have_existed(context, request, config, before);
        entry->confirm_against = entry->unlike ? before->commit : spoiled;
    } else if (request->distrusted || spoiled || history_needs_confirming(&entry->comparisons) ||
               has_exact_change(request, config, entry) || has_new_gate(entry, &samples)) {
        entry->confirm_against = entry->base;
        entry->unlike = request->distrusted;
    }
    if (spoiled)
        entry->confirm_against = spoiled;
    return true;
}

static void leave_open(struct comparison *comparison)
{
    comparison->verdict = VERDICT_INCONCLUSIVE;
    comparison->decides = true;
    comparison->base = comparison->change = comparison->delta = NAN;
    comparison->low = comparison->high = comparison->detectable = NAN;
    comparison->evidence = 0;
    alloc_replace(&comparison->note, alloc_string("only measuring the ancestor again can tell"));
}

static void leave_unconfirmed(struct benchmark_verdict *entry, const char *why)
{
    if (entry->sittings)
        caveats_add(
            &entry->benchmark->caveats, CAVEAT_UNCONFIRMED,
            "the verdict rests on history alone (%zu earlier sitting%s, the nearest at %.10s), "
            "because %s",
            entry->sittings, entry->sittings == 1 ? "" : "s", entry->base, why);
    else
        caveats_add(&entry->benchmark->caveats, CAVEAT_UNCONFIRMED,
                    "it was not compared with %.10s, because %s", entry->confirm_against, why);
    FOR_EACH (each, entry->comparisons.items, entry->unlike ? entry->comparisons.count : 0)
        if (each->gated && each->verdict > VERDICT_INCONCLUSIVE && each->verdict != VERDICT_REMOVED)
            leave_open(each);
    entry->confirm_against = NULL;
}

static void copy_caveats(const struct benchmark *from, const char *kind, struct benchmark *to)
{
    FOR_EACH (caveat, from->caveats.items, from->caveats.count)
        if (string_equal(caveat->kind, kind))
            caveats_add(&to->caveats, kind, "%s", caveat->message);
}

static bool says_enough(const struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (comparison->gated && comparison->verdict <= VERDICT_REGRESSION)
            return true;
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (comparison->primary && comparison->evidence && comparison->base != 0)
            return isfinite(comparison->low) || comparison->same;
    return true;
}

static void adopt_fresh_verdict(struct benchmark_verdict *entry, const struct config *config,
                                size_t index, const struct run *base, const struct run *head)
{
    const struct benchmark *before = run_benchmark(base, entry->benchmark->name, index);
    const struct benchmark *after = run_benchmark(head, entry->benchmark->name, index);
    const char *failure = after && after->failure ? after->failure : NULL;
    if (after && !failure && !entry->sittings &&
        (before ? before->failure != NULL : caveats_has(&after->caveats, CAVEAT_ADDED))) {
        caveats_remove(&entry->benchmark->caveats, CAVEAT_BASE_FAILED);
        copy_caveats(after, CAVEAT_BASE_FAILED, entry->benchmark);
        copy_caveats(after, CAVEAT_ADDED, entry->benchmark);
        entry->confirm_against = NULL;
        return;
    }
    if (!failure && before)
        failure = before->failure;
    if (!before || !after || failure) {
        AUTO_FREE char *why = alloc_format("in a fresh checkout (does it need `inputs`?) %s",
                                           failure ? failure : "nothing was measured");
        leave_unconfirmed(entry, why);
        return;
    }
    struct comparisons fresh = {0};
    struct judge_rules rules = {&config->benchmarks[index].thresholds,
                                .suite_size = config_suite_size(config)};
    judge_paired(&rules, before, after, &fresh);
    if (!says_enough(&fresh)) {
        comparisons_release(&fresh);
        leave_unconfirmed(entry, "confirming had too few rounds; raise -r or --total-budget");
        return;
    }
    /* Only history can know that a metric has gone; those verdicts rest on no sample. */
    FOR_EACH (old, entry->comparisons.items, entry->comparisons.count) {
        if (!old->gated || old->evidence || old->verdict == VERDICT_NEW ||
            comparisons_find(&fresh, old->metric))
            continue;
        struct comparison *slot = ARRAY_PUSH(fresh.items, fresh.count);
        *slot = *old;
        *old = (struct comparison){0};
    }
    comparisons_release(&entry->comparisons);
    entry->comparisons = fresh;
    entry->confirm_against = NULL;
    entry->base = base->commit;
    caveats_remove(&entry->benchmark->caveats, CAVEAT_BASE_FAILED);
    copy_caveats(after, CAVEAT_IDENTICAL_BUILDS, entry->benchmark);
    copy_caveats(after, CAVEAT_DATA_DIFFERS, entry->benchmark);
    copy_caveats(after, CAVEAT_NOT_TRACED, entry->benchmark);
    copy_caveats(after, CAVEAT_ONE_LAYOUT, entry->benchmark);
    copy_caveats(after, CAVEAT_OVER_BUDGET, entry->benchmark);
    copy_caveats(after, CAVEAT_BASE_REPLACED, entry->benchmark);
}

/* What worked in the user's tree and failed in a fresh one says nothing about its commit. */
static void store_what_worked(const struct measure_context *context, struct run *sides)
{
    FOR_EACH (side, sides, 2) {
        FOR_EACH (benchmark, side->benchmarks, side->benchmark_count)
            benchmark->status = BENCHMARK_OK; /* one that failed has no samples, and is now blank */
        run_drop_blank_benchmarks(side);
    }
    if (sides[1].benchmark_count)
        measure_store(context, sides, 2);
}

/* History could not settle it, but noise between sittings seldom goes that far. */
static bool looks_much_worse(const struct benchmark_verdict *entry)
{
    if (caveats_has(&entry->benchmark->caveats, CAVEAT_THROTTLED))
        return false;
    FOR_EACH (each, entry->comparisons.items, entry->comparisons.count) {
        const struct metric *metric = benchmark_leading_metric(entry->benchmark, each->metric);
        if (each->gated && each->verdict == VERDICT_INCONCLUSIVE && metric &&
            (metric->higher_is_better ? 1 / (1 + each->change) - 1 : each->change) >
                each->threshold + LARGE_EXCESS)
            return true;
    }
    return false;
}

/* Confirms, in one sitting, every benchmark whose baseline is `commit`. A refusal is left in
 * `refusal`, and is no error yet. */
static void confirm(struct measure_context *context, const struct baseline_request *request,
                    struct benchmark_verdict *entries, const char *commit, struct result *result,
                    struct error *refusal)
{
    const struct config *config = request->config;
    AUTO_FREE bool *chosen = alloc_zeroed(config->benchmark_count, sizeof *chosen);
    for (size_t i = 0; i < config->benchmark_count; i++)
        chosen[i] = entries[i].benchmark && string_equal(entries[i].confirm_against, commit);
    observer_note(context->observer, NOTE_STEP,
                  "history alone cannot settle this; confirming against %.10s", commit);
    AUTO(revision) base = {0};
    struct revision_request pair = {config,
                                    request->repository,
                                    {{&base, NULL}, {request->revision, NULL}},
                                    2,
                                    chosen,
                                    request->rebuild,
                                    .must_build = true};
    struct error problem;
    struct measure_context unstored = *context;
    unstored.store = NULL;
    AUTO(built_sides) built = {0};
    AUTO(runs) fresh = {0};
    AUTO(runs) others = {0};
    bool measured = git_resolve(request->repository, commit, &base, &problem) &&
                    fallback_measure(&unstored, &pair, &built, &fresh, &others, &problem);
    context->time_left_s = unstored.time_left_s;
    context->seed = unstored.seed;
    if (!measured && problem.refused)
        *refusal = problem;
    AUTO_FREE char *why =
        measured ? NULL : alloc_format("it could not be measured again: %s", problem.message);
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const struct run *sides =
            fallback_sides_of(fresh.items, &others, 2, config->benchmarks[i].name);
        if (chosen[i] && measured)
            adopt_fresh_verdict(&entries[i], config, i, &sides[0], &sides[1]);
        else if (chosen[i])
            leave_unconfirmed(&entries[i], why);
        if (chosen[i] && measured && request->explain && sides == fresh.items)
            explain_comparisons(&unstored, &built.sitting, request->explain, fresh.items,
                                &entries[i].comparisons, result);
        if (chosen[i] && !refusal->refused && !signals_received() &&
            looks_much_worse(&entries[i]) &&
            caveats_has(&entries[i].benchmark->caveats, CAVEAT_UNCONFIRMED))
            error_refuse(
                refusal,
                "%s looks much worse than its history, and could not be compared with %.10s in "
                "fresh checkouts; `benchreg compare %.10s` shows why",
                config->benchmarks[i].name, commit, commit);
    }
    struct runs *runs = &result->runs;
    size_t first = runs->count;
    FOR_EACH (side, fresh.items, fresh.count)
        runs_take(runs, side);
    FOR_EACH (side, others.items, others.count)
        runs_take(runs, side);
    for (size_t i = first; i < runs->count; i += 2)
        store_what_worked(context, &runs->items[i]);
}

static bool find_predecessor(struct store *store, const struct baseline_request *request,
                             const struct run *now, struct predecessor *before, struct error *err)
{
    const struct ancestors *ancestors = request->ancestors;
    const struct revision *revision = request->revision;
    const struct config *config = request->config;
    before->was_run = ancestors->count > 0;
    before->commit = ancestors->count          ? ancestors->nearest_first[0]->commit
                     : revision->parents.count ? revision->parents.items[0]
                                               : NULL;
    AUTO(string_list) current = {0};
    AUTO(string_list) names = {0};
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count + config->filtered_count)
        string_list_add(&current, benchmark->name);
    string_list_sort_unique(&current);
    FOR_EACH (run, ancestors->nearest_first, ancestors->count)
        if (string_equal((*run)->commit, before->commit) &&
            !store_list_benchmarks(store, *run, &names, err))
            return false;
    string_list_sort_unique(&names);
    FOR_EACH (name, names.items, names.count)
        if (!string_list_find_sorted(&current, *name) &&
            (!config_owner(config, *name) || config_has_lost_inner(config, now, *name)))
            string_list_add(&before->removed, *name);
    return true;
}

/* Moves to `all` the comparisons of the entries that have the same base as the first. */
static bool accept_by_base(struct measure_context *context, const struct baseline_request *request,
                           const struct run *run, struct benchmark_verdict *entries, size_t count,
                           struct comparisons *all, struct error *err)
{
    struct comparisons alike = {0};
    FOR_EACH (entry, entries, count)
        if (string_equal(entry->base, entries->base))
            comparisons_take(&alike, &entry->comparisons);
    struct acceptance_sources sources = {request->repository, context->store, request->accept_flags,
                                         context->observer};
    bool ok = acceptances_apply(&sources, entries->base, run, &alike, err);
    comparisons_take(all, &alike);
    return ok;
}

bool baseline_judge(struct measure_context *context, const struct baseline_request *given,
                    struct run *run, struct result *result, struct error *err)
{
    AUTO(inner_view) view = {0};
    inner_view_of_run(&view, given->config, run);
    struct baseline_request of_view = *given;
    const struct config *config = of_view.config = &view.config;
    const struct baseline_request *request = &of_view;
    AUTO_FREE struct benchmark_verdict *entries =
        alloc_zeroed(config->benchmark_count, sizeof *entries);
    AUTO(predecessor) before = {0};
    struct error refusal = {0};
    bool ok = find_predecessor(context->store, given, run, &before, err);
    FOR_EACH (name, before.removed.items, request->whole_suite ? before.removed.count : 0)
        gate_declare_whole(&(struct benchmark){.name = *name}, VERDICT_REMOVED,
                           &result->comparisons)
            ->basis = BASIS_HISTORY;
    for (size_t i = 0; ok && i < config->benchmark_count; i++) {
        entries[i].benchmark = run_benchmark(run, config->benchmarks[i].name, i);
        ok =
            !entries[i].benchmark || judge_by_history(context, request, run, &config->benchmarks[i],
                                                      &before, &entries[i], err);
    }
    FOR_EACH (entry, entries, config->benchmark_count) {
        if (!entry->benchmark)
            continue;
        if (ok && entry->confirm_against && request->confirm && !signals_received())
            confirm(context, request, entries, entry->confirm_against, result, &refusal);
        if (entry->confirm_against)
            leave_unconfirmed(entry, request->confirm ? "benchreg was interrupted"
                                                      : "confirming was not asked for");
        caveats_check_unsettled(entry->benchmark, &entry->comparisons);
    }
    for (size_t i = 0; i < config->benchmark_count; i++) {
        if (ok && entries[i].comparisons.count)
            ok = accept_by_base(context, request, run, &entries[i], config->benchmark_count - i,
                                &result->comparisons, err);
        comparisons_take(&result->comparisons, &entries[i].comparisons);
    }
    if (!ok || !refusal.refused)
        return ok;
    if (strstr(refusal.message, DISK_FULL) || disk_explains(refusal.message, request->repository))
        return error_refuse(err, "%s", refusal.message);
    if (!result_has(result, VERDICT_REGRESSION) && !result_has(result, VERDICT_FAILED))
        return error_refuse(err, "a change could not be ruled out: %s", refusal.message);
    observer_note(context->observer, NOTE_WARNING, "the verdict could not be confirmed: %s",
                  refusal.message);
    return true;
}

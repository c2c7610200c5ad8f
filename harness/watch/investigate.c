#include "harness/watch/investigate.h"

#include "adapters/store/watch_state.h"
#include "harness/bisect/bisect.h"
#include "harness/bisect/probe.h"
#include "harness/config/inner.h"
#include "harness/history/acceptances.h"

bool investigation_seeks(const struct investigation *investigation, enum verdict verdict)
{
    return verdict == VERDICT_REGRESSION ||
           (verdict == VERDICT_IMPROVEMENT && investigation->improvements);
}

static bool is_news(const struct investigation *investigation, const struct comparison *comparison,
                    enum bisect_end outcome)
{
    return comparison->gated &&
           (outcome == BISECT_FAILED ? comparison->verdict == VERDICT_FAILED
                                     : investigation_seeks(investigation, comparison->verdict));
}

static void keep_news(const struct investigation *investigation, struct comparisons *comparisons,
                      enum bisect_end outcome)
{
    struct comparisons kept = {0};
    FOR_EACH (each, comparisons->items, comparisons->count) {
        if (is_news(investigation, each, outcome)) {
            *ARRAY_PUSH(kept.items, kept.count) = *each;
            *each = (struct comparison){0};
        }
    }
    comparisons_release(comparisons);
    *comparisons = kept;
}

static bool note_steps(const struct backfill *backfill, const struct comparisons *comparisons,
                       struct watch_finding step, struct error *err)
{
    struct store *store = backfill->context->store;
    bool ok = store_begin(store, err);
    FOR_EACH (each, comparisons->items, comparisons->count) {
        step.benchmark = each->benchmark;
        step.metric = each->metric;
        step.verdict = each->verdict;
        step.change = each->change;
        step.accepted = each->accepted;
        ok = ok && watch_state_add_finding(store, backfill->config->name,
                                           backfill->context->machine->name, &step, err);
    }
    return store_end(store, ok, err);
}

bool investigation_report(const struct investigation *investigation, struct result *result,
                          struct commit_range range, enum bisect_end outcome, struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    char *after = backfill->commits.items[range.base];
    AUTO(revision) last = {0};
    struct acceptance_sources sources = {backfill->repository, backfill->context->store,
                                         .observer = backfill->context->observer};
    keep_news(investigation, &result->comparisons, outcome);
    if (!git_resolve(backfill->repository, backfill->commits.items[range.head], &last, err))
        return false;
    /* What one commit owns up to does not excuse the creep of many. */
    if (outcome != BISECT_SPREAD &&
        !acceptances_apply(&sources, after, result_head(result), &result->comparisons, err))
        return false;
    comparisons_sort_worst_first(&result->comparisons);
    bool alerts = false;
    FOR_EACH (each, result->comparisons.items, result->comparisons.count)
        alerts |= each->decides;
    struct watch_finding step = {
        .after = after, .commit = last.commit, .subject = last.subject, .outcome = outcome};
    struct notice notice = {.result = result,
                            .commit = last.commit,
                            .subject = last.subject,
                            .after = range.head == range.base + 1 ? NULL : after};
    return (!alerts || investigation->announce(investigation->context, notice, err)) &&
           note_steps(backfill, &result->comparisons, step, err);
}

/* A commit is measured for the history before it is bisected, so that one which fails is stored as
 * such, and is tried only once. */
static bool admit(void *context, const char *commit, size_t benchmark, bool *admitted,
                  struct error *err)
{
    const struct investigation *investigation = context;
    size_t position = backfill_position(investigation->backfill, commit);
    if (position == SIZE_MAX)
        return error_set(err, "%.10s is not on the branch", commit);
    const enum measurement_state *state =
        &backfill_row(investigation->backfill, position)[benchmark];
    if (*state < MEASUREMENT_FAILED &&
        !investigation->measure(investigation->context, position, err))
        return false;
    *admitted = *state > MEASUREMENT_FAILED;
    return true;
}

static bool was_throttled(const struct result *result)
{
    FOR_EACH (run, result->runs.items, result->runs.count)
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
            if (caveats_has(&benchmark->caveats, CAVEAT_THROTTLED))
                return true;
    return false;
}

/* A search that the circumstances spoiled is an error, so that it is made again. */
static bool check_fruitless(const struct backfill *backfill, const struct bisect_result *bisected,
                            struct error *err)
{
    if (bisected->end == BISECT_FAILED && backfill->doubt_failures)
        return error_set(err, "%s", bisected->failure);
    if (bisected->end == BISECT_FAILED)
        observer_note(backfill->context->observer, NOTE_WARNING,
                      "a suspected step cannot be confirmed, because %s", bisected->failure);
    return !was_throttled(&bisected->ends) ||
           error_set(err, "the machine was throttled while a step was being confirmed");
}

static bool shows(const struct investigation *investigation, const struct result *result,
                  const struct benchmark_config *benchmark)
{
    FOR_EACH (each, result->comparisons.items, result->comparisons.count)
        if (is_news(investigation, each, BISECT_CULPRIT) &&
            benchmark_owns(benchmark, each->benchmark))
            return true;
    return false;
}

/* The history keeps an explanation with its comparison. */
static void explain(const struct investigation *investigation, struct result *result,
                    enum bisect_end outcome)
{
    const struct backfill *backfill = investigation->backfill;
    keep_news(investigation, &result->comparisons, outcome);
    probe_explain(backfill->context, backfill->config, investigation->explain, result);
    bool any = false;
    FOR_EACH (explanation, result->explanations, result->explanation_count)
        any |= explanation_culprit(explanation) != NULL;
    if (any)
        measure_store(backfill->context, result->runs.items, result->runs.count);
}

/* The search measured one metric. One notice should hold all that its culprit changed. */
static bool report_result(const struct investigation *investigation, struct commit_range whole,
                          struct bisect_result *bisected, bool *suspected, struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    const struct config *config = backfill->config;
    const char *last = bisect_last_suspect(bisected);
    struct commit_range found = {backfill_position(backfill, bisected->after),
                                 backfill_position(backfill, last)};
    size_t followed = benchmark_position(config, bisected->followed->benchmark);
    struct benchmark_config sought = config->benchmarks[followed];
    benchmark_narrow(&sought, bisected->followed->benchmark);
    for (size_t i = 0; i < config->benchmark_count; i++)
        suspected[i] =
            i == followed || shows(investigation, &bisected->ends, &config->benchmarks[i]);

    AUTO(probe) across = {0};
    struct probe_request request = {config, backfill->repository, bisected->after, last, suspected};
    bool narrowed = found.base != whole.base || found.head != whole.head;
    if ((narrowed || !shows(investigation, &bisected->ends, &sought)) &&
        !probe_run(backfill->context, &request, &across, err))
        return false;
    struct result *result = &across.result;
    if (!shows(investigation, result, &sought))
        result = !narrowed && shows(investigation, &bisected->ends, &sought)
                     ? &bisected->ends
                     : &bisected->confirmation;
    if (!shows(investigation, result, &sought)) {
        result = &bisected->ends;
        found = whole;
    }
    suspected[followed] = false;
    for (size_t i = 0; i < config->benchmark_count; i++)
        suspected[i] = suspected[i] && !shows(investigation, result, &config->benchmarks[i]);
    explain(investigation, result, bisected->end);
    return investigation_report(investigation, result, found, bisected->end, err);
}

static bool any_of(const bool *flags, size_t count)
{
    FOR_EACH (flag, flags, count)
        if (*flag)
            return true;
    return false;
}

/* The history has the step all the same, and only this comparison can say that it is layout. */
static void store_if_code_moved(const struct backfill *backfill, struct result *ends)
{
    bool moved = false;
    FOR_EACH (each, ends->comparisons.items, ends->comparisons.count)
        moved |= each->layouts.count || each->same == SAMENESS_CODE;
    if (moved)
        measure_store(backfill->context, ends->runs.items, ends->runs.count);
}

bool investigation_trace(const struct investigation *investigation, struct commit_range range,
                         const bool *suspected, enum bisect_end *end, struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    size_t count = backfill->config->benchmark_count;
    AUTO_FREE bool *left = alloc_copy(suspected, count, sizeof *left);
    struct investigation context = *investigation;
    struct bisect_request request = {
        .config = backfill->config,
        .repository = backfill->repository,
        .good = backfill->commits.items[range.base],
        .bad = backfill->commits.items[range.head],
        .chosen = left,
        .sought =
            {[VERDICT_REGRESSION] = true, [VERDICT_IMPROVEMENT] = investigation->improvements},
        .first_parent = true,
        .admit = admit,
        .context = &context};
    *end = BISECT_INCONCLUSIVE;
    while (any_of(left, count)) {
        AUTO(bisect_result) bisected = {0};
        if (!bisect_run(backfill->context, &request, &bisected, err))
            return false;
        if (!bisect_is_real(&bisected) && !check_fruitless(backfill, &bisected, err))
            return false;
        if (bisected.end == BISECT_NO_DIFFERENCE)
            store_if_code_moved(backfill, &bisected.ends);
        *end = bisected.end;
        if (!bisected.followed)
            break;
        if (!bisect_is_real(&bisected))
            left[benchmark_position(backfill->config, bisected.followed->benchmark)] = false;
        else if (!report_result(investigation, range, &bisected, left, err))
            return false;
    }
    return true;
}

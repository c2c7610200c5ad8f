#include "harness/watch/scan.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "adapters/git/range.h"
#include "adapters/os/digest.h"
#include "adapters/store/watch_state.h"
#include "harness/baseline/stored_compare.h"
#include "harness/bisect/probe.h"
#include "harness/history/step_finder.h"

/* Bounds the work of each pass. Older gaps are left to `backfill`. */
enum { MOST_REACH = 1000 };
static const size_t NONE = SIZE_MAX;

static char *scope_of(const struct backfill *backfill)
{
    AUTO(string_list) parts = {0};
    string_list_add(&parts, backfill->config->name);
    string_list_add(&parts, backfill->context->machine->name);
    string_list_add(&parts, backfill->context->machine->fingerprint);
    FOR_EACH (benchmark, backfill->config->benchmarks, backfill->config->benchmark_count) {
        string_list_add(&parts, benchmark->name);
        string_list_add_owned(&parts, sitting_definition(backfill->config, benchmark));
    }
    return digest_strings(&parts);
}

bool scan_load(struct backfill *backfill, const char *tip, size_t depth, struct error *err)
{
    AUTO(string_list) line = {0};
    if (!git_range(backfill->repository, tip, MAX(depth, (size_t)MOST_REACH), &line, err))
        return false;
    AUTO_FREE char *scope = scope_of(backfill);
    size_t first = 0;
    for (; first + depth < line.count; first++) {
        AUTO_FREE char *against = NULL;
        if (!watch_state_get_check(backfill->context->store, scope, line.items[first], &against,
                                   err))
            return false;
        if (against)
            break;
    }
    struct string_list kept = {0};
    for (size_t i = first; i < line.count; i++)
        string_list_add(&kept, line.items[i]);
    return backfill_load(backfill, &kept, err);
}

/* One commit, and for each benchmark the nearest ancestor at which it was measured. */
struct due_commit {
    size_t position;
    size_t *bases;
    char *against;
};

static void due_commit_release(struct due_commit *check)
{
    free(check->bases);
    free(check->against);
}

static char *digest_of_bases(const struct backfill *backfill, size_t position, const size_t *bases)
{
    AUTO(string_list) parts = {0};
    const enum measurement_state *row = backfill_row(backfill, position);
    for (size_t i = 0; i < backfill->config->benchmark_count; i++)
        if (bases[i] != NONE && (!i || bases[i] != bases[i - 1] || row[i] != row[i - 1]))
            string_list_printf(&parts, "%zu %s %d", i, backfill->commits.items[bases[i]],
                               row[i] == MEASUREMENT_DONE);
    return digest_strings(&parts);
}

/* Leaves the newest that is due in `due`, whose `against` stays NULL if none is. */
static bool find_due(const struct backfill *backfill, const char *scope, struct due_commit *due,
                     struct error *err)
{
    size_t count = backfill->config->benchmark_count;
    AUTO_FREE size_t *bases = alloc_zeroed(count, sizeof *bases);
    AUTO_FREE bool *gapped = alloc_zeroed(count, sizeof *gapped);
    for (size_t i = 0; i < count; i++)
        bases[i] = NONE;
    for (size_t position = 0; position < backfill->commits.count; position++) {
        const enum measurement_state *row = backfill_row(backfill, position);
        bool stored = true;
        bool has_profile = true;
        bool based = false;
        for (size_t i = 0; i < count; i++) {
            stored &= row[i] >= MEASUREMENT_FAILED;
            has_profile &= !gapped[i];
            based |= bases[i] != NONE;
        }
        if (stored && (has_profile || (based && position + 1 == backfill->commits.count))) {
            AUTO_FREE char *done = NULL;
            AUTO_FREE char *against = digest_of_bases(backfill, position, bases);
            if (!watch_state_get_check(backfill->context->store, scope,
                                       backfill->commits.items[position], &done, err))
                return false;
            if (!done || (has_profile && !string_equal(done, against))) {
                due_commit_release(due);
                *due = (struct due_commit){position, alloc_copy(bases, count, sizeof *bases),
                                           alloc_string(against)};
            }
        }
        for (size_t i = 0; i < count; i++) {
            gapped[i] = row[i] == MEASUREMENT_MISSING || (gapped[i] && row[i] != MEASUREMENT_DONE);
            if (row[i] == MEASUREMENT_DONE)
                bases[i] = position;
        }
    }
    return true;
}

static bool list_known(const struct backfill *backfill, struct watch_findings *known,
                       struct error *err)
{
    return watch_state_list_findings(backfill->context->store, backfill->config->name,
                                     backfill->context->machine->name, known, err);
}

/* False if the step is not on this branch, or does not reach into the range. */
static bool overlaps(const struct backfill *backfill, const struct watch_finding *step,
                     struct commit_range range, struct commit_range *its)
{
    size_t base = backfill_position(backfill, step->after);
    *its =
        (struct commit_range){base == NONE ? 0 : base, backfill_position(backfill, step->commit)};
    return its->head != NONE && its->head > range.base && its->base < range.head;
}

static bool is_vague(const struct watch_finding *step)
{
    return step->outcome == BISECT_SPREAD || step->outcome == BISECT_UNDECIDED;
}

/* A second step beside a known one comes to light when the gaps between them have been filled. So
 * may the culprit of one that was known only by a wide range. */
static bool is_known(const struct backfill *backfill, const struct watch_findings *known,
                     const char *benchmark, bool failure, struct commit_range range)
{
    FOR_EACH (step, known->items, known->count) {
        struct commit_range its;
        if (string_equal(step->benchmark, benchmark) && step->verdict != VERDICT_UNCHANGED &&
            (step->verdict == VERDICT_FAILED) == failure && overlaps(backfill, step, range, &its) &&
            (!is_vague(step) || (its.base >= range.base && its.head <= range.head)))
            return true;
    }
    return false;
}

static bool judge_by_history(const struct backfill *backfill, struct commit_range range,
                             struct result *result, struct error *err)
{
    AUTO(revision) base = {0};
    AUTO(revision) head = {0};
    if (!git_resolve(backfill->repository, backfill->commits.items[range.base], &base, err) ||
        !git_resolve(backfill->repository, backfill->commits.items[range.head], &head, err))
        return false;
    const struct revision sides[] = {base, head};
    struct stored_request request = {backfill->repository,
                                     sides,
                                     NULL,
                                     COUNT_OF(sides),
                                     backfill->config,
                                     backfill->context->machine->name};
    return stored_load(backfill->context, &request, &result->runs, err) &&
           stored_judge(backfill->context, &request, backfill->config, false, result, err);
}

static bool check_range(const struct investigation *investigation, const struct due_commit *check,
                        struct commit_range range, struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    const struct config *config = backfill->config;
    const enum measurement_state *row = backfill_row(backfill, range.head);
    AUTO(watch_findings) known = {0};
    AUTO(result) result = {.kind = RESULT_COMPARE};
    if (!list_known(backfill, &known, err) || !judge_by_history(backfill, range, &result, err))
        return false;
    AUTO_FREE bool *suspected = alloc_zeroed(config->benchmark_count, sizeof *suspected);
    bool broke = false;
    FOR_EACH (each, result.comparisons.items, result.comparisons.count) {
        size_t i = benchmark_position(config, each->benchmark);
        bool failure = each->verdict == VERDICT_FAILED;
        bool doubtful = each->verdict == VERDICT_INCONCLUSIVE ||
                        investigation_seeks(investigation, each->verdict);
        /* Only what is gated is reported. */
        each->gated = each->decides && (failure || doubtful) && i < config->benchmark_count &&
                      check->bases[i] == range.base &&
                      !is_known(backfill, &known, each->benchmark, failure, range);
        /* An entry is done if any of its inner benchmarks is. */
        const struct benchmark *before = run_benchmark(result_base(&result), each->benchmark, 0);
        broke |= each->gated && failure &&
                 (row[i] == MEASUREMENT_FAILED ||
                  (config->benchmarks[i].harness && before && !before->failure));
        if (each->gated && doubtful)
            suspected[i] = row[i] == MEASUREMENT_DONE;
    }
    /* A failure that a later commit has mended is no news. */
    broke &= range.head + 1 == backfill->commits.count;
    enum bisect_end end;
    return (!broke || investigation_report(investigation, &result, range, BISECT_FAILED, err)) &&
           investigation_trace(investigation, range, suspected, &end, err);
}

static bool is_first_with_its_base(const struct due_commit *check, size_t benchmark)
{
    for (size_t i = 0; i < benchmark; i++)
        if (check->bases[i] == check->bases[benchmark])
            return false;
    return check->bases[benchmark] != NONE;
}

bool scan_commits(const struct investigation *investigation, struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    AUTO_FREE char *scope = scope_of(backfill);
    for (;;) {
        AUTO(due_commit) check = {0};
        if (!find_due(backfill, scope, &check, err))
            return false;
        if (!check.against)
            return true;
        const char *commit = backfill->commits.items[check.position];
        for (size_t i = 0; i < backfill->config->benchmark_count; i++)
            if (is_first_with_its_base(&check, i) &&
                !check_range(investigation, &check,
                             (struct commit_range){check.bases[i], check.position}, err))
                return error_prefix(err, "cannot judge %.10s", commit);
        if (!watch_state_set_check(backfill->context->store, scope, commit, check.against, err))
            return false;
    }
}

/* Creep spans many commits, so it neither hides the sudden steps among them nor is hidden. */
static bool was_looked_into(const struct backfill *backfill, const struct step *step,
                            struct commit_range range, bool *looked, struct error *err)
{
    AUTO(watch_findings) known = {0};
    bool ok = list_known(backfill, &known, err);
    *looked = false;
    FOR_EACH (its, known.items, known.count) {
        struct commit_range its_range;
        bool alike = its->verdict == VERDICT_UNCHANGED ? string_equal(its->metric, step->metric)
                                                       : its->verdict == step->verdict;
        *looked |= string_equal(its->benchmark, step->benchmark) && alike &&
                   is_vague(its) == (step->kind == STEP_CREEP) &&
                   overlaps(backfill, its, range, &its_range);
    }
    return ok;
}

/* A step may reach back further than the commits that are kept measured. */
static struct commit_range range_of(const struct backfill *backfill, const struct step *step,
                                    size_t benchmark)
{
    struct commit_range range = {backfill_position(backfill, step->good),
                                 backfill_position(backfill, step->bad)};
    if (range.base == NONE && range.head != NONE)
        for (range.base = 0; range.base < range.head; range.base++)
            if (backfill_row(backfill, range.base)[benchmark] == MEASUREMENT_DONE)
                break;
    return range;
}

static bool look_into(const struct investigation *investigation, const struct step *step,
                      struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    const struct config *config = backfill->config;
    size_t benchmark = benchmark_position(config, step->benchmark);
    if (benchmark == config->benchmark_count)
        return true;
    struct commit_range range = range_of(backfill, step, benchmark);
    bool looked = range.head == NONE || range.base >= range.head ||
                  backfill_row(backfill, range.head)[benchmark] != MEASUREMENT_DONE;
    if (!looked && !was_looked_into(backfill, step, range, &looked, err))
        return false;
    if (looked)
        return true;
    AUTO_FREE bool *suspected = alloc_zeroed(config->benchmark_count, sizeof *suspected);
    suspected[benchmark] = true;
    enum bisect_end end;
    if (!investigation_trace(investigation, range, suspected, &end, err))
        return false;
    if (end != BISECT_NO_DIFFERENCE)
        end = BISECT_INCONCLUSIVE;
    struct watch_finding unreal = {.benchmark = step->benchmark,
                                   .metric = step->metric,
                                   .verdict = VERDICT_UNCHANGED,
                                   .after = backfill->commits.items[range.base],
                                   .commit = step->bad,
                                   .outcome = step->kind == STEP_CREEP ? BISECT_SPREAD : end,
                                   .change = NAN};
    return was_looked_into(backfill, step, range, &looked, err) &&
           (looked || watch_state_add_finding(backfill->context->store, config->name,
                                              backfill->context->machine->name, &unreal, err));
}

bool scan_history(const struct investigation *investigation, struct error *err)
{
    const struct backfill *backfill = investigation->backfill;
    struct step_survey survey = {
        .filter = {.repository = backfill->repository,
                   .tip = backfill->commits.items[backfill->commits.count - 1],
                   .suite = backfill->config->name,
                   .machine = backfill->context->machine->name},
        .config = backfill->config};
    AUTO(steps) steps = {0};
    if (!steps_survey(backfill->context->store, &survey, &steps, err))
        return false;
    steps_sort_worst_first(&steps);
    FOR_EACH (step, steps.items, steps.count)
        if (step_alerts(step) && investigation_seeks(investigation, step->verdict) &&
            !look_into(investigation, step, err))
            return false;
    return true;
}

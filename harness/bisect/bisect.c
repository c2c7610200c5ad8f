#include "harness/bisect/bisect.h"

#include <math.h>
#include <string.h>

#include "adapters/git/range.h"
#include "harness/bisect/probe.h"
#include "harness/judge/bisect_next_pair.h"
#include "harness/judge/bisect_target.h"
#include "harness/judge/paired.h"
#include "harness/report/result/wording.h"

/* What it takes to learn that a commit cannot be measured. */
enum { COST_KNOWN = 0, COST_FAILURE = 1, COST_TIMEOUT = 4 };

struct bisect {
    struct measure_context *context;
    const struct bisect_request *request;
    struct bisect_result *bisected;
    enum verdict verdict;          /* that is followed */
    const struct benchmark *seen;  /* as it worked at one of the ends */
    enum benchmark_status symptom; /* how it fails, if that is what is followed */
    struct scale scale;
    double threshold;
    struct pacing pacing;
};

/* One path of commits, and its search. */
struct commit_path {
    struct string_list commits;
    struct bisection bisection;
    struct probe last;
    struct bisect_step stop;
};

static void commit_path_release(struct commit_path *path)
{
    string_list_release(&path->commits);
    bisection_release(&path->bisection);
    probe_release(&path->last);
}

static const struct benchmark *side_of(const struct result *result, size_t side, const char *name)
{
    return side < result->runs.count ? run_benchmark(&result->runs.items[side], name, 0) : NULL;
}

/* A failure with no symptom in the benchmark's status is the loss of the metric. */
static bool has_failed(const struct bisect *bisect, const struct benchmark *side)
{
    const char *metric = bisect->bisected->followed->metric;
    return side->status != BENCHMARK_OK ||
           (bisect->symptom == BENCHMARK_OK &&
            !metric_has_samples(benchmark_leading_metric(side, metric)));
}

/* A verdict's interval allows for repeated looks, and so overstates the error. */
static struct estimate take_size(struct bisect *bisect, const struct result *result)
{
    const struct benchmark *base = side_of(result, 0, bisect->seen->name);
    const struct benchmark *head = side_of(result, 1, bisect->seen->name);
    if (bisect->verdict == VERDICT_FAILED)
        return (struct estimate){has_failed(bisect, head), 0};
    if (caveats_has(&head->caveats, CAVEAT_THROTTLED))
        return (struct estimate){0, INFINITY};
    const struct comparison *judged =
        comparisons_find(&result->comparisons, bisect->bisected->followed->metric);
    if (judged && judged->same)
        return (struct estimate){0, 0};
    AUTO(comparisons) comparisons = {0};
    judge_paired_size(base, head, bisect->bisected->followed->metric, &comparisons);
    const struct comparison *found =
        comparisons_find(&comparisons, bisect->bisected->followed->metric);
    if (!found || !found->evidence)
        return (struct estimate){0, INFINITY};
    struct estimate size = scale_size(&bisect->scale, found);
    pacing_add(&bisect->pacing, size, found->evidence, head->seconds);
    return size;
}

static struct bisect_comparison *log_probe(struct bisect *bisect, const struct commit_path *path,
                                           const struct bisect_step *step)
{
    struct bisect_comparison *entry =
        ARRAY_PUSH(bisect->bisected->probes, bisect->bisected->probe_count);
    *entry = (struct bisect_comparison){.base = alloc_string(path->commits.items[step->base]),
                                        .head = alloc_string(path->commits.items[step->head]),
                                        .subject = alloc_string(path->last.subject),
                                        .confirming = step->action == BISECT_CONFIRM};
    entry->change = entry->delta = entry->low = entry->high = NAN;
    return entry;
}

static void skip(struct bisect *bisect, struct commit_path *path, const struct bisect_step *step,
                 size_t position, unsigned cost, const char *why)
{
    struct bisect_comparison *entry = log_probe(bisect, path, step);
    entry->skipped = alloc_string(path->commits.items[position]);
    entry->failure = alloc_string(why);
    observer_note(bisect->context->observer, NOTE_STEP, "skipping %.10s: %.*s", entry->skipped,
                  (int)strcspn(why, "\n"), why);
    if (position == 0 || position == path->commits.count - 1)
        bisection_record(&path->bisection, step, (struct estimate){0, INFINITY}, false);
    else
        bisection_skip(&path->bisection, position, cost);
}

/* A benchmark that fails says nothing of its speed, unless its failing so is what is sought. */
static bool skip_if_unusable(struct bisect *bisect, struct commit_path *path,
                             const struct bisect_step *step)
{
    const struct probe *probe = &path->last;
    size_t positions[] = {step->base, step->head};
    for (size_t side = 2; side-- > 0;) {
        const struct benchmark *benchmark = side_of(&probe->result, side, bisect->seen->name);
        if (probe->unbuilt == path->commits.items[positions[side]]) {
            skip(bisect, path, step, positions[side],
                 probe->timed_out ? COST_TIMEOUT : COST_FAILURE, probe->failure);
            return true;
        }
        if (benchmark && benchmark->failure &&
            (side == 0 || benchmark->status != bisect->symptom)) {
            skip(bisect, path, step, positions[side],
                 benchmark->status == BENCHMARK_TIMEOUT ? COST_TIMEOUT : COST_FAILURE,
                 benchmark->failure);
            return true;
        }
    }
    return false;
}

static void record(struct bisect *bisect, struct commit_path *path, const struct bisect_step *step)
{
    const struct result *result = &path->last.result;
    const struct benchmark *head = side_of(result, 1, bisect->seen->name);
    const struct comparison *found =
        comparisons_find(&result->comparisons, bisect->bisected->followed->metric);
    if (!head || (bisect->verdict != VERDICT_FAILED && (!found || !found->evidence))) {
        /* The base has been measured before, so it is the head that lacks the metric. */
        skip(bisect, path, step, step->head, COST_FAILURE, "it gives no value for the metric");
        return;
    }
    struct bisect_comparison *entry = log_probe(bisect, path, step);
    entry->failure = alloc_string(head->failure);
    if (bisect->verdict != VERDICT_FAILED) {
        entry->change = found->change;
        entry->delta = found->delta;
        entry->low = found->low;
        entry->high = found->high;
        entry->rounds = found->evidence;
        observer_note(bisect->context->observer, NOTE_STEP, "%.10s..%.10s: %s", entry->base,
                      entry->head, wording_change(found).text);
    }
    bisection_record(&path->bisection, step, take_size(bisect, result),
                     bisect->verdict == VERDICT_FAILED ? has_failed(bisect, head)
                                                       : found->verdict == bisect->verdict);
}

static bool take_step(struct bisect *bisect, struct commit_path *path,
                      const struct bisect_step *step, struct error *err)
{
    const struct bisect_request *request = bisect->request;
    const char *base = path->commits.items[step->base];
    const char *head = path->commits.items[step->head];
    probe_release(&path->last);
    bool admitted = true;
    if (request->admit &&
        !request->admit(request->context, head,
                        benchmark_position(request->config, bisect->seen->name), &admitted, err))
        return false;
    if (!admitted) {
        skip(bisect, path, step, step->head, COST_KNOWN, "it is known to fail");
        return true;
    }
    observer_note(bisect->context->observer, NOTE_ROUTINE, "%s %.10s against %.10s",
                  step->action == BISECT_CONFIRM ? "confirming" : "bisecting:", head, base);
    bool failing = bisect->verdict == VERDICT_FAILED;
    AUTO(single_config) single = {0};
    single_config_init(&single, request->config, bisect->seen,
                       failing ? NULL : bisect->bisected->followed->metric,
                       scale_to_threshold(&bisect->scale, step->resolution), step->effort);
    single.benchmark.budget_s =
        fmin(single.benchmark.budget_s, pacing_budget_s(&bisect->pacing, step));
    struct probe_request probe = {&single.config, request->repository, base, head, NULL};
    if (!probe_run(bisect->context, &probe, &path->last, err))
        return false;
    if (!skip_if_unusable(bisect, path, step))
        record(bisect, path, step);
    return true;
}

static bool search(struct bisect *bisect, struct commit_path *path, struct error *err)
{
    for (;;) {
        path->stop = bisection_next(&path->bisection);
        if (path->stop.action == BISECT_STOP)
            return true;
        if (!take_step(bisect, path, &path->stop, err))
            return false;
    }
}

static bool conclude(struct bisect *bisect, struct commit_path *path, struct error *err)
{
    struct bisect_result *bisected = bisect->bisected;
    bisected->end = path->stop.end;
    if (!bisect_is_real(bisected))
        return true;
    alloc_replace(&bisected->after, alloc_string(path->commits.items[path->stop.base]));
    string_list_release(&bisected->suspects);
    for (size_t i = path->stop.base + 1; i <= path->stop.head; i++)
        string_list_add(&bisected->suspects, path->commits.items[i]);
    if (bisected->end == BISECT_CULPRIT || bisected->end == BISECT_HIDDEN) {
        result_release(&bisected->confirmation);
        bisected->confirmation = path->last.result;
        path->last.result = (struct result){0};
    }
    double rest = scale_to_change(&bisect->scale, path->stop.rest);
    if (path->stop.rest != 0 && isfinite(rest))
        bisected->rest = (1 + bisected->rest) * (1 + rest) - 1;
    AUTO(revision) last = {0};
    if (!git_resolve(bisect->request->repository, bisect_last_suspect(bisected), &last, err))
        return false;
    alloc_replace(&bisected->subject, alloc_string(last.subject));
    return true;
}

/* If no commit of a merged branch makes the change by itself, the merge remains the culprit. */
static bool search_merged_branches(struct bisect *bisect, struct error *err)
{
    struct bisect_result *bisected = bisect->bisected;
    const char *repository = bisect->request->repository;
    AUTO(revision) merge = {0};
    if (!git_resolve(repository, bisect_last_suspect(bisected), &merge, err))
        return false;
    FOR_EACH (parent, merge.parents.items, merge.parents.count) {
        AUTO(revision) fork = {0};
        AUTO(commit_path) path = {0};
        struct error unrelated;
        if (!git_merge_base(repository, bisected->after, *parent, &fork, &unrelated) ||
            string_equal(fork.commit, *parent))
            continue;
        observer_note(bisect->context->observer, NOTE_STEP,
                      "%.10s is a merge; searching its branch", merge.commit);
        if (!git_path_between(repository, fork.commit, *parent, &path.commits, err))
            return false;
        path.bisection = (struct bisection){path.commits.count, .threshold = bisect->threshold};
        if (!search(bisect, &path, err))
            return false;
        if (path.stop.end != BISECT_CULPRIT)
            continue;
        if (!bisected->merge)
            bisected->merge = alloc_string(merge.commit);
        return conclude(bisect, &path, err) && search_merged_branches(bisect, err);
    }
    return true;
}

/* Where the head fails the base may not have had its turn. One that fails on both is no news. */
static bool retry_base(struct bisect *bisect, const char *name, struct error *err)
{
    const struct bisect_request *request = bisect->request;
    struct benchmark *base = run_benchmark(&bisect->bisected->ends.runs.items[0], name, 0);
    if (base && (base->failure || base->metric_count))
        return true;
    AUTO(single_config) single = {0};
    single_config_init(&single, request->config, side_of(&bisect->bisected->ends, 1, name), NULL, 0,
                       1);
    single.benchmark.runs = 1;
    AUTO(probe) probe = {0};
    struct probe_request alone = {&single.config, request->repository, NULL, request->good, NULL};
    if (!probe_run(bisect->context, &alone, &probe, err))
        return false;
    struct run *into = &bisect->bisected->ends.runs.items[0];
    FOR_EACH (run, probe.result.runs.items, probe.result.runs.count) {
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
            *ARRAY_PUSH(into->benchmarks, into->benchmark_count) = *benchmark;
            *benchmark = (struct benchmark){0};
        }
    }
    return true;
}

static void fail(struct bisect_result *bisected, const char *commit, const char *role,
                 const char *why)
{
    bisected->end = BISECT_FAILED;
    alloc_replace(&bisected->failure,
                  alloc_format("at the %s commit, %.10s, %s", role, commit, why));
}

/* Keeps the comparisons of benchmarks that work at the good commit. */
static bool drop_incomparable(struct bisect *bisect, struct error *err)
{
    struct bisect_result *bisected = bisect->bisected;
    struct comparisons *all = &bisected->ends.comparisons;
    struct comparisons kept = {0};
    bool ok = true;
    FOR_EACH (each, all->items, all->count) {
        ok = ok && (each->verdict != VERDICT_FAILED || retry_base(bisect, each->benchmark, err));
        const struct benchmark *base = side_of(&bisected->ends, 0, each->benchmark);
        if (base && base->failure) {
            fail(bisected, bisect->request->good, "good", base->failure);
            observer_note(bisect->context->observer, NOTE_WARNING,
                          "%s is left out, because it fails at %.10s", base->name,
                          bisect->request->good);
        } else if (base) {
            *ARRAY_PUSH(kept.items, kept.count) = *each;
            *each = (struct comparison){0};
        }
    }
    comparisons_release(all);
    *all = kept;
    return ok;
}

static enum bisect_end end_with_nothing_to_follow(const struct bisect_result *bisected,
                                                  const char *metric)
{
    FOR_EACH (each, bisected->ends.comparisons.items, bisected->ends.comparisons.count)
        if (each->verdict == VERDICT_INCONCLUSIVE &&
            (metric ? string_equal(each->metric, metric) : each->decides))
            return BISECT_INCONCLUSIVE;
    return BISECT_NO_DIFFERENCE;
}

static bool check_metric(const struct bisect_request *request, const struct result *ends,
                         struct error *err)
{
    if (!request->metric || result_has(ends, VERDICT_FAILED) ||
        comparisons_find(&ends->comparisons, request->metric))
        return true;
    AUTO(string_list) names = {0};
    FOR_EACH (each, ends->comparisons.items, ends->comparisons.count)
        string_list_add(&names, each->metric);
    string_list_sort_unique(&names);
    AUTO_FREE char *list = string_list_join(&names, ", ");
    return error_set(err, "nothing measured '%s'; the metrics are: %s", request->metric, list);
}

/* Leaves `followed` NULL if there is nothing to follow. */
static bool compare_ends(struct bisect *bisect, struct error *err)
{
    const struct bisect_request *request = bisect->request;
    struct bisect_result *bisected = bisect->bisected;
    observer_note(bisect->context->observer, NOTE_ROUTINE, "comparing %.10s against %.10s",
                  request->bad, request->good);
    AUTO(probe) probe = {0};
    struct probe_request ends = {request->config, request->repository, request->good, request->bad,
                                 request->chosen};
    if (!probe_run(bisect->context, &ends, &probe, err))
        return false;
    if (probe.unbuilt) {
        fail(bisected, probe.unbuilt, probe.unbuilt == request->bad ? "bad" : "good",
             probe.failure);
        return true;
    }
    bisected->ends = probe.result;
    probe.result = (struct result){0};
    if (!drop_incomparable(bisect, err))
        return false;
    if (bisected->failure && !bisected->ends.comparisons.count)
        return true;
    alloc_replace(&bisected->failure, NULL);
    bisected->end = end_with_nothing_to_follow(bisected, request->metric);
    bisected->followed = bisect_target_choose(&bisected->ends.comparisons, request->metric,
                                              request->sought, result_head(&bisected->ends));
    return check_metric(request, &bisected->ends, err);
}

static void set_target(struct bisect *bisect)
{
    const struct comparison *followed = bisect->bisected->followed;
    const struct result *ends = &bisect->bisected->ends;
    bisect->verdict = bisect_target_verdict(followed, result_head(ends));
    bisect->seen = side_of(ends, 0, followed->benchmark);
    bisect->symptom = side_of(ends, 1, followed->benchmark)->status;
    bool failing = bisect->verdict == VERDICT_FAILED;
    /* A failure is a change of size 1. */
    bisect->scale = (struct scale){.direction = 1};
    bisect->threshold = 0.5;
    if (!failing) {
        bisect->scale = scale_of(followed);
        bisect->threshold = scale_from_threshold(&bisect->scale, followed->threshold);
    }
    observer_note(bisect->context->observer, NOTE_STEP, "following %s: %s", followed->benchmark,
                  comparison_fails_benchmark(followed) ? benchmark_status_names[bisect->symptom]
                                                       : followed->metric);
}

bool bisect_run(struct measure_context *context, const struct bisect_request *request,
                struct bisect_result *bisected, struct error *err)
{
    struct bisect bisect = {.context = context, .request = request, .bisected = bisected};
    AUTO(commit_path) path = {0};
    if (!git_path_between(request->repository, request->good, request->bad, &path.commits, err) ||
        !compare_ends(&bisect, err))
        return false;
    bisected->commits = path.commits.count - 1;
    if (!bisected->followed)
        return true;
    set_target(&bisect);
    path.bisection = (struct bisection){path.commits.count, .threshold = bisect.threshold};
    struct bisect_step first = bisection_next(&path.bisection);
    bisection_record(&path.bisection, &first, take_size(&bisect, &bisected->ends),
                     bisected->followed->verdict == bisect.verdict);
    return search(&bisect, &path, err) && conclude(&bisect, &path, err) &&
           (bisected->end != BISECT_CULPRIT || request->first_parent ||
            search_merged_branches(&bisect, err));
}

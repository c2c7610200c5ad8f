#include "harness/profile/explain.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "adapters/os/files.h"
#include "adapters/os/replacement.h"
#include "adapters/os/signals.h"
#include "adapters/sampler/choice.h"
#include "core/base/quotation.h"
#include "core/profile/profile_rewrite.h"
#include "core/run/service_metrics.h"
#include "harness/config/rename.h"
#include "harness/judge/profile_caveats.h"
#include "harness/judge/profile_diff.h"
#include "harness/measure/inner_sitting.h"
#include "harness/profile/profiling.h"
#include "harness/report/profile/profile_view.h"
#include "stats/summary.h"

/* The first look comes after the fewest rounds, and the last when the budget ends. Between them,
 * each is at two thirds of the time of the next. */
enum { LOOKS = 8, FEWEST_ROUNDS = 5, MOST_FILE_STEM = 100 };
enum { BRIEF_RUN_HZ = 4999, FEWEST_SAMPLES = 100, FEWEST_SAMPLES_A_RUN = 3 };
static const double BRIEF_RUN_S = 0.02;
static const double LOOK_RATIO = 1.5;

struct explainer {
    const struct explain_request *request;
    const struct comparison *lead;
    const struct renamer *renamer;
    struct sampling sampling;
    struct profiling profiling;
    struct round_costs costs[2];
    struct explanation *explanation;
};

static void explainer_release(struct explainer *explainer)
{
    FOR_EACH (costs, explainer->costs, COUNT_OF(explainer->costs))
        round_costs_release(costs);
    profiling_release(&explainer->profiling);
}

void explain_request_release(struct explain_request *request)
{
    alloc_replace(&request->graph_prefix, NULL);
    alloc_replace(&request->error, NULL);
}

/* The comparison to explain: the primary metric if that regressed, else another gate that did. */
static struct comparison *find_lead(const struct result *result, const char *side,
                                    const char *benchmark, enum explain_occasion occasion)
{
    struct comparison *primary = NULL;
    struct comparison *lead = NULL;
    struct comparison *moved = NULL;
    FOR_EACH (each, result->comparisons.items, result->comparisons.count) {
        if (!string_equal(each->benchmark, benchmark) || !string_equal(each->side, side))
            continue;
        if (each->primary && isfinite(each->base) && isfinite(each->head))
            primary = each;
        if (each->decides && each->verdict == VERDICT_REGRESSION && (!lead || each->primary))
            lead = each;
        bool has_moved =
            each->verdict == VERDICT_REGRESSION || each->verdict == VERDICT_IMPROVEMENT;
        if (each->gated && has_moved && (!moved || each->primary))
            moved = each;
    }
    if (lead || occasion == EXPLAIN_REGRESSED)
        return lead;
    return occasion == EXPLAIN_CHANGED ? moved : primary;
}

/* A count is best explained by what counted it, and memory by where it is first touched. */
static struct sampling sampling_for(const struct explain_request *request,
                                    const struct metric *metric)
{
    struct sampling usual = request->sampling;
    usual.request.without_addresses = true;
    if (!metric || usual.request.event)
        return usual;
    bool is_memory = string_equal(metric->name, METRIC_MAX_RSS) ||
                     string_equal(metric->name, METRIC_SERVICE_MAX_RSS) ||
                     string_equal(metric->name, METRIC_PAGE_FAULTS);
    struct sampling suited = {sampler_find(is_memory ? METER_PERF : metric->meter), usual.request};
    if (!suited.kind || (request->sampler_named && suited.kind != usual.kind))
        return usual;
    const char *events[] = {is_memory ? "page-faults" : metric->name, METRIC_CALLS};
    FOR_EACH (event, events, COUNT_OF(events)) {
        struct error ignored;
        suited.request.event = *event;
        if (suited.kind->check(suited.kind, &suited.request, &ignored))
            return suited;
    }
    return usual;
}

/* A new process's first sample comes a whole period in, so a brief one needs a short period. */
static void quicken_if_brief(struct sampling *sampling, const struct metric *cpu_time)
{
    struct sampler_request quicker = sampling->request;
    quicker.frequency_hz = BRIEF_RUN_HZ;
    struct error ignored;
    if (!sampling->request.frequency_hz && sampling->kind == sampler_find(METER_PERF) &&
        metric_has_samples(cpu_time) &&
        median_of(cpu_time->samples, cpu_time->sample_count) < BRIEF_RUN_S &&
        sampling->kind->check(sampling->kind, &quicker, &ignored))
        sampling->request = quicker;
}

static double expected_cost(const struct explainer *explainer,
                            const struct explanation *explanation)
{
    const struct comparison *lead = explainer->lead;
    bool per_iteration = explainer->profiling.sides[0].config->harness;
    if (lead->verdict != VERDICT_REGRESSION)
        return fmax(fabs(lead->change), lead->threshold) * explanation->base;
    if (!per_iteration && string_equal(lead->unit, explanation->unit) &&
        (string_equal(lead->unit, UNIT_SECONDS) || !explanation->samples))
        return fabs(lead->delta);
    return fmin(fabs(lead->change), 1) * explanation->base;
}

static bool look(struct explainer *explainer)
{
    struct explanation *explanation = explainer->explanation;
    profile_diff(&explainer->costs[0], &explainer->costs[1], explainer->renamer, LOOKS,
                 explanation);
    explanation->expected = expected_cost(explainer, explanation);
    /* A handful of samples clears no function, unless the time went to waiting. */
    explanation->starved = !explainer->sampling.kind->exact &&
                           explanation->samples < FEWEST_SAMPLES && explainer->lead->primary;
    if (explanation->starved && !explanation_culprit(explanation))
        return !explanation->samples && explanation->rounds > FEWEST_ROUNDS;
    return profile_diff_is_settled(explanation);
}

static bool run_rounds(struct explainer *explainer, struct error *err)
{
    struct profiling *profiling = &explainer->profiling;
    bool ok = profiling_begin(profiling, err);
    double next_look_s = profiling->budget_s / pow(LOOK_RATIO, LOOKS - 2);
    while (ok && !profiling_failure(profiling)) {
        /* A heap profile is of one run, and further runs add nothing to it. */
        if (profiling->profiles[0].snapshot_count) {
            look(explainer);
            return true;
        }
        double spent_s = executor_spent_s(&profiling->executor);
        if (profiling->rounds == FEWEST_ROUNDS ||
            (profiling->rounds > FEWEST_ROUNDS && spent_s >= next_look_s)) {
            if (look(explainer) || spent_s >= profiling->budget_s)
                return true;
            while (next_look_s <= spent_s)
                next_look_s *= LOOK_RATIO;
        }
        ok = profiling_round(profiling, err);
        FOR_EACH (costs, explainer->costs, COUNT_OF(explainer->costs))
            round_costs_add_round(costs);
    }
    return ok && error_set(err, "%s", profiling_failure(profiling));
}

/* Names that differ only in what a file's name cannot hold are told apart by a number. */
static char *graph_stem(const char *prefix, const char *benchmark, struct string_list *taken)
{
    AUTO(text) name = {0};
    for (const char *at = benchmark; *at && name.length < MOST_FILE_STEM; at++)
        text_append_char(&name,
                         isalnum((unsigned char)*at) || (*at == '-' && name.length) ? *at : '_');
    char *stem = alloc_format("%s%s", prefix, text_string(&name));
    for (int number = 2; string_list_contains(taken, stem); number++)
        alloc_replace(&stem, alloc_format("%s%s.%d", prefix, text_string(&name), number));
    string_list_add(taken, stem);
    return stem;
}

static void save_graph(const struct explainer *explainer, const char *stem, enum graph_kind which,
                       struct profile_view view)
{
    struct explanation *explanation = explainer->explanation;
    const char *kind = graph_kind_names[which];
    AUTO_FREE char *title =
        alloc_format("%s: %s", explanation->benchmark, view.base ? "head against base" : kind);
    view.title = title;
    AUTO(text) picture = {0};
    flame_graph_write(&(struct page){.out = &picture}, &view);
    if (explainer->request->keeps_pictures)
        explanation->pictures[which] = alloc_string(picture.data);
    if (!stem)
        return;
    AUTO_FREE char *path = alloc_format("%s.%s.svg", stem, kind);
    struct error err;
    if (file_replace(path, &picture, &err))
        string_list_add(&explanation->graphs, path);
    else
        observer_note(explainer->profiling.options.context->observer, NOTE_WARNING, "%s",
                      err.message);
}

static void save_graphs(struct explainer *explainer, struct string_list *stems)
{
    struct profile *profiles = explainer->profiling.profiles;
    FOR_EACH (profile, profiles, explainer->profiling.side_count) {
        profile_rewrite(profile, explainer->renamer, explainer->sampling.request.max_stack);
        profile_scale(profile, 1 / (double)explainer->profiling.rounds);
    }
    const struct profile *base = &profiles[0];
    const struct profile *head = &profiles[1];
    const char *prefix = explainer->request->graph_prefix;
    AUTO_FREE char *stem =
        prefix ? graph_stem(prefix, explainer->explanation->benchmark, stems) : NULL;
    save_graph(explainer, stem, GRAPH_DIFF,
               (struct profile_view){head, .base = base, .explanation = explainer->explanation});
    save_graph(explainer, stem, GRAPH_BASE, (struct profile_view){.profile = base});
    save_graph(explainer, stem, GRAPH_HEAD, (struct profile_view){.profile = head});
}

static void explain_benchmark(struct explainer *explainer, struct string_list *stems)
{
    struct profiling *profiling = &explainer->profiling;
    struct explanation *explanation = explainer->explanation;
    struct observer *observer = profiling->options.context->observer;
    observer_note(observer, NOTE_STEP, "profiling %s with the %s sampler, to explain its %s",
                  explanation->benchmark, explainer->sampling.kind->name, explainer->lead->metric);
    struct error err;
    bool ran = run_rounds(explainer, &err);
    profiling_end(profiling);
    if (!ran) {
        explanation_drop_changes(explanation);
        explanation->failure = quotation_removed(err.message);
        observer_note(observer, NOTE_WARNING, "%s could not be profiled: %s",
                      explanation->benchmark, err.message);
        return;
    }
    FOR_EACH (profile, profiling->profiles, profiling->side_count) {
        caveats_check_profile(profile);
        /* The margins say so better. */
        caveats_remove(&profile->caveats, CAVEAT_FEW_SAMPLES);
    }
    caveats_of_both_profiles(&profiling->profiles[0], &profiling->profiles[1],
                             &explanation->caveats);
    if (explanation_culprit(explanation) && explanation->samples &&
        explanation->samples < profiling->side_count * profiling->rounds * FEWEST_SAMPLES_A_RUN)
        caveats_add(&explanation->caveats, CAVEAT_FEW_SAMPLES,
                    "a run is so brief that its samples tend to fall at the same points, which can "
                    "mislead; give it more work");
    if (explainer->lead->verdict != VERDICT_REGRESSION)
        explanation->expected = 0;
    if (explainer->request->graph_prefix || explainer->request->keeps_pictures)
        save_graphs(explainer, stems);
}

static void plan_profiling(struct explainer *explainer, const struct sitting *sitting,
                           const struct benchmark *measured)
{
    const struct explain_request *request = explainer->request;
    const struct config *config = sitting->sides[1].config;
    struct profiling *profiling = &explainer->profiling;
    explainer->renamer = renames_renamer(&config->renames);
    explainer->sampling =
        sampling_for(request, benchmark_leading_metric(measured, explainer->lead->metric));
    quicken_if_brief(&explainer->sampling, benchmark_leading_metric(measured, METRIC_CPU_TIME));
    profiling->options.sampling = &explainer->sampling;
    profiling->options.hook_timeout_s = config->build_timeout_s;
    profiling->wanted_rounds = FEWEST_ROUNDS;
    profiling->budget_s =
        request->budget_s > 0 ? request->budget_s : config->benchmarks[0].budget_s;
    /* The timed rounds have shown whether the sides can run at once. */
    explainer->explanation->tandem =
        !explainer->sampling.kind->exact &&
        metric_has_samples(benchmark_metric(measured, METRIC_CPU_TIME, ROUND_TANDEM));
    profiling->mode = explainer->explanation->tandem ? ROUND_TANDEM : ROUND_SOLO;
    profiling->options.sliced = benchmark_metric(measured, METRIC_WALL_TIME, ROUND_TANDEM);
    profiling->side_count = COUNT_OF(explainer->costs);
    for (size_t i = 0; i < COUNT_OF(explainer->costs); i++) {
        profiling->sides[i].config = &sitting->sides[i].config->benchmarks[0];
        profiling->sides[i].build = sitting->sides[i].build;
        explainer->costs[i].profile = &profiling->profiles[i];
    }
}

/* In one layout, a function that merely moved could be taken for the culprit. */
static void plan_layouts(struct explainer *explainer, const struct benchmark *base,
                         const struct benchmark *head)
{
    struct profiling *profiling = &explainer->profiling;
    if (explainer->sampling.kind->exact || !base)
        return;
    profiling->layouts =
        (struct layout_rounds){head->layouts.count, .budget_s = profiling->budget_s};
    string_list_extend(&profiling->records[0].used_files, &base->used_files);
    string_list_extend(&profiling->records[1].used_files, &head->used_files);
}

/* `measured` is the head's record, which the config's benchmark at `index` owns. */
static void explain_record(struct explainer *explainer, const struct sitting *given, size_t head,
                           size_t index, const struct benchmark *base,
                           const struct benchmark *measured, struct string_list *stems)
{
    const struct measure_context *context = explainer->profiling.options.context;
    struct sitting pair = {.sides = {given->sides[0], given->sides[head]}, .side_count = 2};
    AUTO(inner_sitting) inner = {0};
    struct error err;
    const char *obstacle = inner_sitting_of_one(&inner, context, &pair, index, measured->name, &err)
                               ? NULL
                               : err.message;
    FOR_EACH (side, inner.sitting.sides, obstacle ? 0 : pair.side_count)
        obstacle = obstacle ? obstacle : inner_unequal_work(side->config->benchmarks);
    if (obstacle) {
        explainer->explanation->failure = quotation_removed(obstacle);
        return;
    }
    plan_profiling(explainer, &inner.sitting, measured);
    plan_layouts(explainer, base, measured);
    explain_benchmark(explainer, stems);
}

void explain_sitting(const struct measure_context *context, const struct sitting *sitting,
                     const struct explain_request *request, struct result *result)
{
    if (request->occasion == EXPLAIN_NEVER)
        return;
    const struct config *config = sitting->sides[1].config;
    AUTO(string_list) stems = {0};
    FOR_EACH (head, result->runs.items + 1, sitting->side_count - 1)
        FOR_EACH (measured, head->benchmarks, signals_received() ? 0 : head->benchmark_count) {
            const char *name = measured->name;
            const struct comparison *lead = find_lead(result, head->side, name, request->occasion);
            if (!lead)
                continue;
            AUTO(explainer) explainer = {request, lead, .profiling.options.context = context};
            explainer.explanation = ARRAY_PUSH(result->explanations, result->explanation_count);
            explainer.explanation->side = alloc_string(head->side);
            explainer.explanation->benchmark = alloc_string(name);
            explainer.explanation->metric = alloc_string(lead->metric);
            explainer.explanation->failure = quotation_removed(request->error);
            const struct metric *served = benchmark_service_cpu_time(measured);
            if (served && string_equal(served->scope, SCOPE_FIXED_DURATION))
                alloc_replace(&explainer.explanation->failure,
                              alloc_string("the sides do unknown amounts of work in the same time; "
                                           "give the command fixed work, or a metric `requests`"));
            if (explainer.explanation->failure)
                continue;
            explain_record(&explainer, sitting, (size_t)(head - result->runs.items),
                           (size_t)(config_owner(config, name) - config->benchmarks),
                           run_benchmark(result->runs.items, name, 0), measured, &stems);
        }
    static const char *const reasons[] = {
        [EXPLAIN_REGRESSED] = "nothing regressed; --explain=always profiles anyway",
        [EXPLAIN_CHANGED] = "nothing clearly changed; --explain=always profiles anyway",
        [EXPLAIN_ALWAYS] = "no benchmark ran on both sides"};
    if (!result->explanation_count && !signals_received())
        observer_note(context->observer, NOTE_STEP, "nothing was profiled, because %s",
                      reasons[request->occasion]);
}

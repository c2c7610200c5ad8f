#include "harness/profile/explainer.h"

#include <math.h>

#include "adapters/sampler/choice.h"
#include "core/base/quotation.h"
#include "core/profile/profile_rewrite.h"
#include "harness/config/rename.h"
#include "harness/judge/profile_caveats.h"
#include "harness/judge/profile_diff.h"
#include "harness/judge/size_diff.h"
#include "harness/measure/inner_sitting.h"
#include "harness/profile/culprit_sources.h"
#include "harness/profile/graphs.h"
#include "harness/profile/profiling.h"
#include "stats/summary.h"

/* The first look comes after the fewest rounds, and the last when the budget ends. Between them,
 * each is at two thirds of the time of the next. */
enum { LOOKS = 8, FEWEST_ROUNDS = 5 };
enum { BRIEF_RUN_HZ = 4999, FEWEST_SAMPLES = 100, FEWEST_SAMPLES_A_RUN = 3 };
static const double BRIEF_RUN_S = 0.02;
static const double LOOK_RATIO = 1.5;
static const double ROUNDING = 1e-9;

struct explainer {
    const struct explainer_job *job;
    const struct comparison *lead;
    struct explanation *explanation;
    const struct renamer *renamer;
    struct sampling sampling;
    struct profiling profiling;
    struct round_costs costs[2];
};

static void explainer_release(struct explainer *explainer)
{
    FOR_EACH (costs, explainer->costs, COUNT_OF(explainer->costs))
        round_costs_release(costs);
    profiling_release(&explainer->profiling);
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

static bool has_moved(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_REGRESSION || comparison->verdict == VERDICT_IMPROVEMENT;
}

static double expected_cost(const struct explainer *explainer,
                            const struct explanation *explanation)
{
    const struct comparison *lead = explainer->lead;
    bool per_iteration = explainer->profiling.sides[0].config->harness;
    if (!has_moved(lead))
        return fmax(fabs(lead->change), lead->threshold) * explanation_whole(explanation);
    if (!per_iteration && string_equal(lead->unit, explanation->unit) &&
        (string_equal(lead->unit, UNIT_SECONDS) || !explanation->samples))
        return fabs(lead->delta);
    return fmin(fabs(lead->change), 1) * explanation_whole(explanation);
}

static bool look(struct explainer *explainer)
{
    struct explanation *explanation = explainer->explanation;
    profile_diff(&explainer->costs[0], &explainer->costs[1], explainer->renamer, LOOKS,
                 explanation);
    explanation->expected = expected_cost(explainer, explanation);
    const struct profile *profiles = explainer->profiling.profiles;
    if (explainer->sampling.kind == &cachegrind_sampler)
        profile_diff_pass_over_slight(explanation);
    if (explainer->sampling.kind == &size_sampler)
        size_diff_refine(&profiles[0], &profiles[1], explanation);
    /* A handful of samples clears no function. */
    explanation->starved = sampler_interrupts(explainer->sampling.kind) &&
                           explanation->samples < FEWEST_SAMPLES && explainer->lead->primary;
    if (explanation->starved && !explanation_culprit(explanation))
        return !explanation->samples && explanation->rounds > FEWEST_ROUNDS;
    return profile_diff_is_settled(explanation);
}

static bool has_totals(const struct explanation *explanation, double base, double head)
{
    return fabs(explanation->base - base) <= ROUNDING * base &&
           fabs(explanation->head - head) <= ROUNDING * head;
}

/* Whether the first round gave what was measured, or the second what the first did. */
static bool has_repeated(struct explainer *explainer)
{
    const struct explanation *explanation = explainer->explanation;
    size_t rounds = explainer->profiling.rounds;
    const struct sampler_kind *kind = explainer->sampling.kind;
    if ((kind != &cachegrind_sampler && kind != &size_sampler) || rounds < 1 || rounds > 2)
        return false;
    double base = rounds == 1 ? explainer->lead->base : explanation->base;
    double head = rounds == 1 ? explainer->lead->head : explanation->head;
    look(explainer);
    return has_totals(explanation, base, head);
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
        if (has_repeated(explainer))
            return true;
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

static void plan_rounds(struct explainer *explainer)
{
    const struct explainer_job *job = explainer->job;
    const struct config *config = job->pair.sides[1].config;
    struct profiling *profiling = &explainer->profiling;
    explainer->sampling.request.without_addresses = false;
    quicken_if_brief(&explainer->sampling, benchmark_leading_metric(job->head, METRIC_CPU_TIME));
    profiling->options.context = job->context;
    profiling->options.sampling = &explainer->sampling;
    profiling->options.hook_timeout_s = config->build_timeout_s;
    profiling->wanted_rounds = FEWEST_ROUNDS;
    profiling->budget_s =
        job->request->budget_s > 0 ? job->request->budget_s : profiling->sides[1].config->budget_s;
    /* The timed rounds have shown whether the sides can run at once. */
    explainer->explanation->tandem =
        sampler_interrupts(explainer->sampling.kind) &&
        metric_has_samples(benchmark_metric(job->head, METRIC_CPU_TIME, ROUND_TANDEM));
    const struct metric *wall =
        job->base ? benchmark_leading_metric(job->base, METRIC_WALL_TIME) : NULL;
    if (explainer->sampling.kind == &wait_sampler && wall && metric_has_samples(wall) &&
        explainer->explanation->per == PER_RUN && !profiling->sides[0].config->harness)
        explainer->explanation->wall = median_of(wall->samples, wall->sample_count);
    profiling->mode = explainer->explanation->tandem ? ROUND_TANDEM : ROUND_SOLO;
    profiling->options.sliced = benchmark_metric(job->head, METRIC_WALL_TIME, ROUND_TANDEM);
}

/* In one layout, a function that merely moved could be taken for the culprit. */
static void plan_layouts(struct explainer *explainer)
{
    const struct explainer_job *job = explainer->job;
    struct profiling *profiling = &explainer->profiling;
    if (!sampler_interrupts(explainer->sampling.kind) || !job->base)
        return;
    profiling->layouts =
        (struct layout_rounds){job->head->layouts.count, .budget_s = profiling->budget_s};
    string_list_extend(&profiling->records[0].used_files, &job->base->used_files);
    string_list_extend(&profiling->records[1].used_files, &job->head->used_files);
}

static void take_sides(struct explainer *explainer, const struct sitting *sitting, size_t index)
{
    struct profiling *profiling = &explainer->profiling;
    profiling->side_count = COUNT_OF(explainer->costs);
    for (size_t i = 0; i < COUNT_OF(explainer->costs); i++) {
        profiling->sides[i].config = &sitting->sides[i].config->benchmarks[index];
        profiling->sides[i].build = sitting->sides[i].build;
        explainer->costs[i].profile = &profiling->profiles[i];
    }
}

static bool check_equal_work(const struct explainer *explainer, struct error *err)
{
    FOR_EACH (side, explainer->profiling.sides, explainer->profiling.side_count)
        if (inner_unequal_work(side->config))
            return error_set(err, "%s", inner_unequal_work(side->config));
    const struct metric *served = benchmark_service_cpu_time(explainer->job->head);
    if (!sampling_is_of_memory(&explainer->sampling) && explainer->profiling.sides->config->plan)
        explainer->explanation->per = PER_ITERATION;
    else if (!sampling_is_of_memory(&explainer->sampling) && served &&
             string_equal(served->scope, SCOPE_PER_REQUEST))
        explainer->explanation->per = PER_REQUEST;
    return !served || !string_equal(served->scope, SCOPE_FIXED_DURATION) ||
           error_set(err, "the sides do unknown amounts of work in the same time; give the command "
                          "fixed work, or a metric `requests`");
}

/* The config's benchmark at `index` owns the record. */
static bool sample_sides(struct explainer *explainer, size_t index, struct error *err)
{
    const struct explainer_job *job = explainer->job;
    AUTO(inner_sitting) inner = {0};
    if (!inner_sitting_of_one(&inner, job->context, &job->pair, index, job->head->name, err))
        return false;
    take_sides(explainer, &inner.sitting, 0);
    if (!check_equal_work(explainer, err))
        return false;
    plan_rounds(explainer);
    plan_layouts(explainer);
    observer_note(job->context->observer, NOTE_STEP,
                  "profiling %s with the %s sampler, to explain its %s", job->head->name,
                  explainer->sampling.kind->name, explainer->lead->metric);
    bool ran = run_rounds(explainer, err);
    profiling_end(&explainer->profiling);
    if (!ran)
        observer_note(job->context->observer, NOTE_WARNING, "%s could not be profiled: %s",
                      job->head->name, err->message);
    return ran;
}

static void add_caveats(struct explainer *explainer)
{
    struct profiling *profiling = &explainer->profiling;
    struct explanation *explanation = explainer->explanation;
    FOR_EACH (profile, profiling->profiles, profiling->side_count) {
        caveats_check_profile(profile);
        /* The margins say so better. */
        caveats_remove(&profile->caveats, CAVEAT_FEW_SAMPLES);
    }
    caveats_of_both_profiles(&profiling->profiles[0], &profiling->profiles[1],
                             &explanation->caveats);
    const struct comparison *lead = explainer->lead;
    if (explainer->sampling.kind == &size_sampler && lead->exact &&
        !has_totals(explanation, lead->base, lead->head))
        caveats_add(&explanation->caveats, CAVEAT_UNLIKE_PROFILES,
                    "the file's size is no longer the one that was measured");
    if (explanation_culprit(explanation) && explanation->samples &&
        explanation->samples < profiling->side_count * profiling->rounds * FEWEST_SAMPLES_A_RUN)
        caveats_add(&explanation->caveats, CAVEAT_FEW_SAMPLES,
                    "a run is so brief that its samples tend to fall at the same points, which can "
                    "mislead; give it more work");
}

static void draw_graphs(struct explainer *explainer, const struct result *earlier)
{
    struct profiling *profiling = &explainer->profiling;
    const struct explainer_job *job = explainer->job;
    if (!job->request->graph_prefix && !job->request->keeps_pictures)
        return;
    FOR_EACH (profile, profiling->profiles, profiling->side_count) {
        profile_rewrite(profile, explainer->renamer, explainer->sampling.request.max_stack);
        profile_scale(profile, 1 / (double)profiling->rounds);
    }
    graphs_draw(job->request, profiling->profiles, earlier, job->context->observer,
                explainer->explanation);
}

void explainer_run(const struct explainer_job *job, const struct changed_metric *changed,
                   const struct sampler_choice *choice, const struct result *earlier,
                   struct explanation *explanation)
{
    if (choice->refusal) {
        explanation->unsuited = true;
        explanation->failure = quotation_removed(choice->refusal);
        return;
    }
    const struct config *config = job->pair.sides[1].config;
    size_t index = (size_t)(config_owner(config, job->head->name) - config->benchmarks);
    AUTO(explainer) explainer = {job, changed->comparison, explanation,
                                 renames_renamer(&config->renames), .sampling = choice->sampling};
    if (choice->fallback)
        caveats_add(&explanation->caveats, CAVEAT_OTHER_SAMPLER, "%s", choice->fallback);
    struct error err;
    if (!sample_sides(&explainer, index, &err)) {
        explanation_drop_changes(explanation);
        explanation->failure = quotation_removed(err.message);
        return;
    }
    add_caveats(&explainer);
    if (!has_moved(changed->comparison))
        explanation->expected = 0;
    culprit_sources_add(explanation, explainer.profiling.profiles, explainer.renamer, job->edits);
    draw_graphs(&explainer, earlier);
}

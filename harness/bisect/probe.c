#include "harness/bisect/probe.h"

#include <stdlib.h>

#include "harness/config/inner.h"
#include "harness/revisions/revisions.h"

bool probe_run(struct measure_context *context, const struct probe_request *request,
               struct probe *probe, struct error *err)
{
    AUTO(revision) base = {0};
    AUTO(revision) head = {0};
    AUTO(built_sides) built = {0};
    struct revision_request sides = {
        .config = request->config,
        .repository = request->repository,
        .sides = {{request->base ? &base : &head, NULL}, {&head, NULL}},
        .side_count = request->base ? 2 : 1,
        .chosen = request->chosen,
        .blames_commits = true};
    if ((request->base && !git_resolve(request->repository, request->base, &base, err)) ||
        !git_resolve(request->repository, request->head, &head, err) ||
        !revisions_build(context, &sides, &built, err))
        return false;
    probe->subject = alloc_string(head.subject);
    const struct build *of_head = &built.builds[sides.side_count - 1].build;
    const struct build *build = of_head->failure ? of_head : &built.builds[0].build;
    if (build->failure) {
        probe->unbuilt = of_head->failure ? request->head : request->base;
        probe->failure = alloc_string(build->failure);
        probe->timed_out = build->status == BENCHMARK_TIMEOUT;
        return true;
    }
    struct result *result = &probe->result;
    result->kind = RESULT_COMPARE;
    if (!built_sides_try(context, &built, &result->runs, err))
        return false;
    if (request->base)
        sitting_judge(request->config, &result->runs.items[0], &result->runs.items[1], 1,
                      &result->comparisons);
    comparisons_sort_worst_first(&result->comparisons);
    return true;
}

void probe_explain(struct measure_context *context, const struct config *config,
                   const struct explain_request *request, struct result *result)
{
    struct run *runs = result->runs.items;
    if (request->occasion == EXPLAIN_NEVER || result->runs.count != 2)
        return;
    AUTO(revision) base = {0};
    AUTO(revision) head = {0};
    AUTO(built_sides) built = {0};
    struct revision_request sides = {config,
                                     request->repository,
                                     {{&base, NULL}, {&head, NULL}},
                                     .side_count = 2,
                                     .must_build = true};
    struct error err;
    if (!git_resolve(request->repository, runs[0].commit, &base, &err) ||
        !git_resolve(request->repository, runs[1].commit, &head, &err) ||
        !revisions_build(context, &sides, &built, &err)) {
        observer_note(context->observer, NOTE_WARNING, "it cannot be explained: %s", err.message);
        return;
    }
    /* An improvement or an accepted step may be just what was sought. */
    struct explain_request of_any_change = *request;
    of_any_change.occasion = EXPLAIN_CHANGED;
    explain_comparisons(context, &built.sitting, &of_any_change, runs, &result->comparisons,
                        result);
}

void probe_release(struct probe *probe)
{
    result_release(&probe->result);
    free(probe->subject);
    free(probe->failure);
    *probe = (struct probe){0};
}

size_t benchmark_position(const struct config *config, const char *name)
{
    size_t position = 0;
    while (position < config->benchmark_count &&
           !benchmark_owns(&config->benchmarks[position], name))
        position++;
    return position;
}

void single_config_init(struct single_config *single, const struct config *config,
                        const struct benchmark *seen, const char *metric, double threshold,
                        unsigned effort)
{
    struct benchmark_config *benchmark = &single->benchmark;
    *benchmark = config->benchmarks[benchmark_position(config, seen->name)];
    benchmark_narrow(benchmark, seen->name);
    benchmark->runs *= (int)effort;
    benchmark->budget_s *= effort;
    benchmark->thresholds = (struct thresholds){0};
    FOR_EACH (other, seen->metrics, seen->metric_count)
        thresholds_set(&benchmark->thresholds, other->name, 0, true);
    if (metric)
        thresholds_set(&benchmark->thresholds, metric, threshold, false);
    else
        benchmark->mode = MODE_INTERLEAVED; /* in tandem, a run is slower and may time out */
    single->config = *config;
    single->config.benchmarks = benchmark;
    single->config.benchmark_count = 1;
    single->config.filtered_count = 0;
    single->config.shard = (struct shard){0};
}

void single_config_release(struct single_config *single)
{
    thresholds_release(&single->benchmark.thresholds);
}

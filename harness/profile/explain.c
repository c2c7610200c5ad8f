#include "harness/profile/explain.h"

#include <math.h>
#include <string.h>

#include "adapters/os/signals.h"
#include "adapters/sampler/frames.h"
#include "adapters/store/causes.h"
#include "harness/profile/explainer.h"

/* One benchmark of one head, and what has been said of it so far. */
struct inquiry {
    struct explainer_job job;
    struct result *result;
    size_t first;                   /* its explanations are the result's from here on */
    struct sampler_choice *choices; /* one for each of them */
    size_t count;
};

static void inquiry_release(struct inquiry *inquiry)
{
    FOR_EACH (choice, inquiry->choices, inquiry->count)
        sampler_choice_release(choice);
    free(inquiry->choices);
}

void explain_request_release(struct explain_request *request)
{
    alloc_replace(&request->graph_prefix, NULL);
    alloc_replace(&request->wish.error, NULL);
}

enum { RANKS = 5, NOT_EXPLAINED = RANKS };

/* Regressions come first, then improvements, and among each the primary metric. */
static int rank_of(const struct comparison *comparison, enum explain_occasion occasion)
{
    /* Its two values are not those of the sides at hand. */
    if (comparison->basis == BASIS_HISTORY)
        return NOT_EXPLAINED;
    int lesser = !comparison->primary;
    if (comparison->verdict == VERDICT_REGRESSION &&
        (comparison->decides || (comparison->gated && occasion != EXPLAIN_REGRESSED)))
        return lesser;
    if (comparison->verdict == VERDICT_IMPROVEMENT && comparison->gated &&
        occasion != EXPLAIN_REGRESSED)
        return 2 + lesser;
    return occasion == EXPLAIN_ALWAYS && comparison->primary && isfinite(comparison->base) &&
                   isfinite(comparison->head)
               ? 4
               : NOT_EXPLAINED;
}

static struct explanation *explanation_at(const struct inquiry *inquiry, size_t position)
{
    return &inquiry->result->explanations[inquiry->first + position];
}

/* As when one function makes both more allocations and more bytes of them. */
static bool give_one_answer(const struct inquiry *inquiry, size_t earlier, size_t later)
{
    const struct explanation *a = explanation_at(inquiry, earlier);
    const struct explanation *b = explanation_at(inquiry, later);
    const struct sampling *samplings[] = {&inquiry->choices[earlier].sampling,
                                          &inquiry->choices[later].sampling};
    return !a->repeated && a->improved == b->improved && samplings[0]->kind &&
           samplings[0]->kind == samplings[1]->kind &&
           sampling_is_of_memory(samplings[0]) == sampling_is_of_memory(samplings[1]) &&
           explanation_culprit(a) && explanation_culprit(b) &&
           string_equal(explanation_culprit(a)->function, explanation_culprit(b)->function);
}

/* `position` is that of the explanation that has the metric's figures. */
static void tell_once(const struct inquiry *inquiry, size_t position, const char *metric)
{
    struct explanation *own = explanation_at(inquiry, position);
    if (!string_equal(own->metric, metric))
        string_list_add(&own->also, metric);
    for (size_t earlier = 0; earlier < position; earlier++) {
        if (!give_one_answer(inquiry, earlier, position))
            continue;
        own->repeated = true;
        string_list_add(&explanation_at(inquiry, earlier)->also, metric);
        return;
    }
}

/* Only a change between two commits has a place in the history. */
static void add_causes(const struct inquiry *inquiry, const struct explanation *explanation,
                       const struct comparison *comparison)
{
    const struct explainer_job *job = &inquiry->job;
    const struct revision *base = job->pair.sides[0].revision;
    if (!base->commit || string_equal(base->commit, job->pair.sides[1].revision->commit) ||
        (comparison->verdict != VERDICT_REGRESSION && comparison->verdict != VERDICT_IMPROVEMENT))
        return;
    struct answer answer = explanation_answer(explanation);
    FOR_EACH (change, answer.items, answer.count) {
        struct cause cause = explanation_cause(explanation, *change);
        cause.metric = comparison->metric;
        cause.against = base->commit;
        causes_add(&job->head->causes, &cause);
    }
}

static struct explanation explain_by(const struct inquiry *inquiry,
                                     const struct changed_metric *changed,
                                     const struct sampler_choice *choice)
{
    const struct comparison *comparison = changed->comparison;
    struct explanation made = {.side = alloc_string(comparison->side),
                               .benchmark = alloc_string(comparison->benchmark),
                               .metric = alloc_string(comparison->metric),
                               .improved = comparison->verdict == VERDICT_IMPROVEMENT};
    explainer_run(&inquiry->job, changed, choice, inquiry->result, &made);
    return made;
}

static bool blames_an_interpreter(const struct explanation *explanation)
{
    const struct function_change *culprit = explanation_culprit(explanation);
    return culprit && (runtime_named(culprit->module) || strstr(culprit->module, ".cpython-"));
}

/* The heap need not account for all: malloc's smallest block takes four times its size. */
static char *shortfall_of(const struct explanation *explanation, const struct sampling *sampling)
{
    const char *sampler = sampling->kind->name;
    if (explanation->failure)
        return alloc_format("the %s sampler cannot be used: %s", sampler, explanation->failure);
    if (!sampling->request.native && blames_an_interpreter(explanation))
        return alloc_format("the %s sampler cannot name a script's functions", sampler);
    return explanation_accounted(explanation) < explanation->expected / 5
               ? alloc_format("what the %s sampler sees is under a fifth of the change", sampler)
               : NULL;
}

static struct explanation explain_by_best(const struct inquiry *inquiry,
                                          const struct changed_metric *changed,
                                          const struct sampler_choice *choice)
{
    struct explanation made = explain_by(inquiry, changed, choice);
    AUTO_FREE char *shortfall =
        choice->is_partial && !signals_received() ? shortfall_of(&made, &choice->sampling) : NULL;
    if (!shortfall)
        return made;
    AUTO(sampler_choice) next =
        sampler_after_partial(&inquiry->job.request->wish, changed, shortfall);
    if (next.refusal && !made.failure) {
        caveats_add(&made.caveats, CAVEAT_OTHER_SAMPLER, "%s", next.refusal);
        return made;
    }
    explanation_release(&made);
    return explain_by(inquiry, changed, &next);
}

static void explain_metric(struct inquiry *inquiry, const struct changed_metric *changed)
{
    const struct comparison *comparison = changed->comparison;
    bool improved = comparison->verdict == VERDICT_IMPROVEMENT;
    AUTO(sampler_choice) choice = sampler_for_metric(&inquiry->job.request->wish, changed);
    size_t position = 0;
    while (position < inquiry->count &&
           !(sampler_choices_equal(&inquiry->choices[position], &choice) &&
             explanation_at(inquiry, position)->improved == improved))
        position++;
    if (position == inquiry->count) {
        struct explanation made = explain_by_best(inquiry, changed, &choice);
        *ARRAY_PUSH(inquiry->result->explanations, inquiry->result->explanation_count) = made;
        *ARRAY_PUSH(inquiry->choices, inquiry->count) = choice;
        choice = (struct sampler_choice){0};
    }
    tell_once(inquiry, position, comparison->metric);
    add_causes(inquiry, explanation_at(inquiry, position), comparison);
}

static void explain_benchmark(struct inquiry *inquiry, const struct comparisons *all,
                              const char *side)
{
    const struct benchmark *head = inquiry->job.head;
    AUTO(findings) own = {0};
    FOR_EACH (each, all->items, all->count)
        if (string_equal(each->benchmark, head->name) &&
            (!each->side || string_equal(each->side, side)))
            *ARRAY_PUSH(own.items, own.count) = *each;
    const struct comparison *cpu_time = comparisons_find(
        &(struct comparisons){own.items, own.count},
        benchmark_service_cpu_time(head) ? METRIC_SERVICE_CPU_TIME : METRIC_CPU_TIME);
    for (int rank = 0; rank < RANKS; rank++)
        FOR_EACH (each, own.items, own.count) {
            if (rank_of(each, inquiry->job.request->occasion) != rank || signals_received())
                continue;
            struct changed_metric changed = {benchmark_leading_metric(head, each->metric), each,
                                             cpu_time, head};
            if (changed.metric)
                explain_metric(inquiry, &changed);
        }
}

void explain_comparisons(const struct measure_context *context, const struct sitting *sitting,
                         const struct explain_request *request, struct run *runs,
                         const struct comparisons *comparisons, struct result *result)
{
    for (size_t side = 1; request->occasion != EXPLAIN_NEVER && side < sitting->side_count;
         side++) {
        AUTO(edits) edits = {request->repository,
                             {&sitting->sides[0], &sitting->sides[side]},
                             .observer = context->observer};
        FOR_EACH (head, runs[side].benchmarks, runs[side].benchmark_count) {
            size_t position = (size_t)(head - runs[side].benchmarks);
            struct sitting pair = {.side_count = 2};
            pair.sides[0] = sitting->sides[0];
            pair.sides[1] = sitting->sides[side];
            AUTO(inquiry) inquiry = {{context, request, pair,
                                      run_benchmark(&runs[0], head->name, position), head, &edits},
                                     result,
                                     .first = result->explanation_count};
            explain_benchmark(&inquiry, comparisons, runs[side].side);
        }
    }
}

void explain_sitting(const struct measure_context *context, const struct sitting *sitting,
                     const struct explain_request *request, struct result *result)
{
    if (request->occasion == EXPLAIN_NEVER)
        return;
    explain_comparisons(context, sitting, request, result->runs.items, &result->comparisons,
                        result);
    struct error err;
    if (context->store &&
        !store_save_causes(context->store, result->runs.items, sitting->side_count, &err))
        observer_note(context->observer, NOTE_WARNING, "the explanations were not stored: %s",
                      err.message);
    static const char *const reasons[] = {
        [EXPLAIN_REGRESSED] = "nothing regressed; --explain=always profiles anyway",
        [EXPLAIN_CHANGED] = "nothing clearly changed; --explain=always profiles anyway",
        [EXPLAIN_ALWAYS] = "no benchmark ran on both sides"};
    if (!result->explanation_count && !signals_received())
        observer_note(context->observer, NOTE_STEP, "nothing was profiled, because %s",
                      reasons[request->occasion]);
}

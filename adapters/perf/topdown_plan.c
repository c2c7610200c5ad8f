#include "adapters/perf/topdown_plan.h"

#include <math.h>
#include <stdlib.h>

#include "adapters/perf/counter_probe.h"
#include "adapters/perf/counters.h"
#include "core/base/text.h"

static const struct topdown_input *find_input(const struct topdown_plan *plan,
                                              const struct topdown_term *term)
{
    FOR_EACH (input, plan->inputs, plan->input_count)
        if (input->term == term)
            return input;
    return NULL;
}

static double note_input(const struct topdown_term *term, void *context)
{
    struct topdown_plan *plan = context;
    if (!find_input(plan, term))
        *ARRAY_PUSH(plan->inputs, plan->input_count) = (struct topdown_input){.term = term};
    return 1;
}

/* Level by level, so that each level's events stay near each other. Gives the deepest found. */
static int choose_nodes(struct topdown_plan *plan, int level)
{
    int deepest = 0;
    for (int depth = 1; depth <= level && deepest == depth - 1; depth++) {
        FOR_EACH (node, topdown_nodes, topdown_node_count) {
            size_t inputs_before = plan->input_count;
            double ignored;
            if (topdown_level_of(node->name) != depth)
                continue;
            if (topdown_evaluate(plan->model, node, note_input, plan, &ignored)) {
                *ARRAY_PUSH(plan->nodes, plan->node_count) = node;
                deepest = depth;
            } else {
                plan->input_count = inputs_before;
            }
        }
    }
    return deepest;
}

struct packing {
    const struct counter_host *host;
    struct events *events;
    size_t core_type;
};

/* Adds the event to the newest group, and gives why that group then cannot be counted. */
static enum counter_error add_to_group(const struct packing *packing,
                                       const struct topdown_term *term)
{
    struct events *events = packing->events;
    struct event *event = ARRAY_PUSH(events->items, events->count);
    *event = (struct event){
        .name = alloc_format("top-down's event r%llx", (unsigned long long)term->code),
        .on_cpu_pmu = true,
        .core_types = 1u << packing->core_type,
        .names_its_pmu = true,
        .scale = 1,
        .group = events->group_count,
        .hidden = true,
    };
    event->codes[packing->core_type] =
        (struct perf_code){packing->host->pmus.items[packing->core_type].type, {term->code}};
    probe_event(packing->host, event, false);
    return event->source == SOURCE_COUNTER ? probe_group(packing->host, events, event->group)
                                           : event->error;
}

static enum counter_error pack_inputs(struct topdown_plan *plan, const struct packing *packing)
{
    struct events *events = packing->events;
    size_t clock = 0;
    FOR_EACH (input, plan->inputs, plan->input_count) {
        size_t before = events->count;
        if (input == plan->inputs || add_to_group(packing, input->term)) {
            events_truncate(events, before);
            events->group_count++;
            clock = before;
            enum counter_error error =
                add_to_group(packing, topdown_term_find(plan->model, TOPDOWN_CLOCK));
            if (!error)
                error = add_to_group(packing, input->term);
            if (error)
                return error;
        }
        input->event = events->count - 1;
        input->clock = clock;
    }
    return COUNTER_ERROR_NONE;
}

static void give_up(struct topdown_plan *plan, const char *reason, struct string_list *advice)
{
    static const char *const classic[] = {"topdown.frontend_bound", "topdown.bad_speculation",
                                          "topdown.backend_bound", "topdown.retiring"};
    topdown_plan_release(plan);
    plan->reason = reason;
    FOR_EACH (name, classic, COUNT_OF(classic))
        *ARRAY_PUSH(plan->nodes, plan->node_count) = topdown_node_find(*name);
    if (advice)
        string_list_printf(advice, "Top-down analysis needs hardware counters, but %s.", reason);
}

static bool choose_model(struct topdown_plan *plan, const char *system_root,
                         struct packing *packing, struct text *identities)
{
    const struct pmus *pmus = &packing->host->pmus;
    for (packing->core_type = 0; packing->core_type < pmus->core_type_count; packing->core_type++) {
        const struct pmu *pmu = &pmus->items[packing->core_type];
        AUTO_FREE char *identity = cpu_identity(system_root, pmu);
        plan->model = topdown_model_find(identity, pmu);
        if (plan->model)
            return true;
        text_append_item(identities, ", ", identity);
    }
    return false;
}

/* Asks perf for the levels below `deepest`, and says why any are missing. */
static void go_deeper(struct topdown_plan *plan, const struct counter_request *request,
                      const struct counter_host *host, int deepest, const char *cpu,
                      struct string_list *advice)
{
    struct error why;
    if (request->over_time)
        error_set(&why, "perf may have the formulas, but is not used with -I");
    else if (topdown_perf_init(&plan->deeper, host, deepest + 1, request->topdown_level, advice,
                               &why))
        return;
    deepest += (int)plan->deeper.level_count;
    if (deepest) {
        string_list_printf(advice, "Top-down analysis of %s goes no deeper than level %d: %s.", cpu,
                           deepest, why.message);
        return;
    }
    string_list_printf(advice,
                       "There is no top-down model for this CPU (%s): %s. `-e "
                       "stalled-cycles-frontend,stalled-cycles-backend,cycles` may give a first "
                       "split.",
                       cpu, why.message);
    give_up(plan, "there is no top-down model for this CPU", NULL);
}

enum counter_error topdown_plan_init(struct topdown_plan *plan,
                                     const struct counter_request *request,
                                     const struct counter_host *host, struct events *events,
                                     struct string_list *advice)
{
    *plan = (struct topdown_plan){0};
    if (host->forbidden || !host->pmus.core_type_count) {
        enum counter_error error = host->forbidden ? host->forbidden : COUNTER_ERROR_NO_PMU;
        give_up(plan, counter_error_reason(error), advice);
        return error;
    }
    struct packing packing = {host, events, 0};
    AUTO(text) identities = {0};
    if (!choose_model(plan, string_or_empty(request->system_root), &packing, &identities)) {
        go_deeper(plan, request, host, 0, text_string(&identities), advice);
        return COUNTER_ERROR_NONE;
    }
    int deepest = choose_nodes(plan, request->topdown_level);
    size_t users_events = events->count;
    enum counter_error error = pack_inputs(plan, &packing);
    if (error) {
        events_truncate(events, users_events);
        give_up(plan,
                error == COUNTER_ERROR_NO_SUCH_EVENT ? "this PMU refuses the model's events"
                                                     : counter_error_reason(error),
                advice);
        return error == COUNTER_ERROR_NO_SUCH_EVENT ? COUNTER_ERROR_NONE : error;
    }
    if (deepest < request->topdown_level)
        go_deeper(plan, request, host, deepest, plan->model->title, advice);
    const struct pmu *pmu = &host->pmus.items[packing.core_type];
    if (host->pmus.core_type_count > 1 && pmu->cpus)
        string_list_printf(advice,
                           "Top-down analysis covers only the time spent on the %s cores. To "
                           "cover it all, pin the command to CPUs %s, with `cpu:` or taskset.",
                           pmu->name, pmu->cpus);
    return COUNTER_ERROR_NONE;
}

struct rates {
    const struct topdown_plan *plan;
    const struct perf_count *counts;
    double uncounted_share;
    double counted_s;
};

static double rate_of(const struct topdown_term *term, void *context)
{
    struct rates *rates = context;
    const struct topdown_input *input = find_input(rates->plan, term);
    struct perf_count count = rates->counts[input->event];
    uint64_t ticks = rates->counts[input->clock].value;
    if (!count.running_ns || !ticks)
        return NAN;
    rates->uncounted_share =
        fmax(rates->uncounted_share, 1 - (double)count.running_ns / (double)count.enabled_ns);
    rates->counted_s = fmin(rates->counted_s, (double)count.running_ns / 1e9);
    return (double)count.value / (double)ticks;
}

/* A PMU takes any raw code, and counts 0 for those that a hypervisor or emulator leaves out. */
static bool counted_anything(const struct topdown_plan *plan, const struct perf_count *counts)
{
    FOR_EACH (input, plan->inputs, plan->input_count)
        if (counts[input->event].value)
            return true;
    return false;
}

void topdown_plan_read(const struct topdown_plan *plan, const struct events *events,
                       const struct perf_count *counts, struct readings *readings)
{
    bool user_only = plan->input_count && events->items[plan->inputs->event].privilege;
    FOR_EACH (node, plan->nodes, plan->node_count) {
        struct reading reading = {
            .name = (*node)->name,
            .unit = UNIT_FRACTION,
            .meter = METER_PERF,
            .scope = user_only ? SCOPE_USER : NULL,
            .higher_is_better = (*node)->useful,
        };
        struct rates rates = {plan, counts, 0, INFINITY};
        double fraction;
        if (!plan->model) {
            reading.status = METRIC_UNSUPPORTED;
            reading.reason = plan->reason;
        } else if (counted_anything(plan, counts) &&
                   topdown_evaluate(plan->model, *node, rate_of, &rates, &fraction) &&
                   !isnan(fraction)) {
            reading.value = fraction;
            reading.uncounted_share = rates.uncounted_share;
            reading.counted_s = rates.counted_s;
        } else {
            reading.status = METRIC_NOT_COUNTED;
            reading.reason = "the PMU counted none of the events that it needs";
        }
        readings_add(readings, reading);
    }
}

void topdown_plan_release(struct topdown_plan *plan)
{
    free(plan->nodes);
    free(plan->inputs);
    topdown_perf_release(&plan->deeper);
    *plan = (struct topdown_plan){0};
}

#include "adapters/perf/counter_plan.h"

#include <stdlib.h>

#include "adapters/perf/counter_probe.h"
#include "adapters/perf/counter_schedule.h"

static const char default_events[] = "task-clock,context-switches,cpu-migrations,page-faults,"
                                     "cycles,instructions,branches,branch-misses";

/* A config's list may have cut a group or a PMU's terms at their commas. */
static bool parse_request(struct counter_plan *plan, const struct string_list *lists,
                          struct error *err)
{
    if (!lists || !lists->count)
        return events_parse(&plan->events, default_events, &plan->host.pmus, err);
    AUTO_FREE char *list = string_list_join(lists, ",");
    return events_parse(&plan->events, list, &plan->host.pmus, err) &&
           (plan->events.count > 0 ||
            error_set(err, "the list of events is empty; name one, such as task-clock"));
}

/* The kernel patches its own code when the first software event of a kind opens and when the last
 * closes, and likewise reserves and frees the PMU. A stopped copy spares each run that cost. */
static void hold_open(struct counter_plan *plan, const struct event *event)
{
    struct perf_opening opening = {
        .code = event->codes[__builtin_ctz(event->core_types)],
        .privilege = plan->host.user_only ? PRIVILEGE_USER : PRIVILEGE_ALL,
        .leader = -1,
    };
    int fd = plan->host.kernel->open(plan->host.kernel, &opening);
    if (fd >= 0)
        *ARRAY_PUSH(plan->held_fds, plan->held_count) = fd;
}

static void probe_events(struct counter_plan *plan, bool totals_suffice)
{
    bool pmu_is_held = false;
    FOR_EACH (event, plan->events.items, plan->events.count) {
        probe_event(&plan->host, event, totals_suffice);
        if (event->source == SOURCE_COUNTER && !(event->on_cpu_pmu && pmu_is_held)) {
            hold_open(plan, event);
            pmu_is_held |= event->on_cpu_pmu;
        }
    }
}

bool counter_plan_misses_cores(const struct counter_plan *plan, const struct event *event)
{
    return event->source == SOURCE_COUNTER && event->on_cpu_pmu &&
           (size_t)__builtin_popcount(event->core_types) < plan->host.pmus.core_type_count;
}

static void advise(struct counter_plan *plan, unsigned errors)
{
    const struct counter_host *host = &plan->host;
    FOR_EACH (event, plan->events.items, plan->events.count) {
        errors |= COUNTER_ERROR_BIT(event->error);
        if (counter_plan_misses_cores(plan, event) && !event->names_its_pmu)
            errors |= COUNTER_ERROR_BIT(COUNTER_ERROR_SOME_CORES);
        /* Permission alone would not be enough. */
        if (event->on_cpu_pmu && host->forbidden && host->forbidden != COUNTER_ERROR_NO_SYSCALL &&
            host->pmus.count && !host->pmus.core_type_count)
            errors |= COUNTER_ERROR_BIT(COUNTER_ERROR_NO_PMU);
    }
    counter_errors_advise(errors, host->paranoid, &plan->advice);
}

struct counter_plan *counter_plan_new(const struct counter_request *request, struct error *err)
{
    struct counter_plan *plan = alloc_zeroed(1, sizeof *plan);
    plan->topdown_level = request->topdown_level;
    plan->multiplex = request->multiplex || request->over_time;
    const char *system_root = request->system_root ? request->system_root : "";
    counter_host_init(&plan->host, system_root, request->kernel);
    if (!parse_request(plan, request->events, err)) {
        counter_plan_free(plan);
        return NULL;
    }
    probe_pmu(&plan->host);
    probe_events(plan, !request->over_time);
    unsigned errors = 0;
    AUTO(string_list) topdown_advice = {0};
    if (request->topdown_level > 0)
        errors |= COUNTER_ERROR_BIT(topdown_plan_init(&plan->topdown, request, &plan->host,
                                                      &plan->events, &topdown_advice));
    plan->pass_count = schedule_events(&plan->host, &plan->events, plan->multiplex, &errors);
    advise(plan, errors);
    string_list_extend(&plan->advice, &topdown_advice);
    return plan;
}

const struct string_list *counter_plan_advice(const struct counter_plan *plan)
{
    return &plan->advice;
}

void counter_plan_metric_names(const struct counter_plan *plan, struct string_list *names)
{
    FOR_EACH (event, plan->events.items, plan->events.count)
        if (!event->hidden)
            string_list_add(names, event->name);
    /* Other CPUs' nodes too, so that one config's thresholds can serve several machines. */
    FOR_EACH (node, topdown_nodes, topdown_node_count)
        if (topdown_level_of(node->name) <= plan->topdown_level)
            string_list_add(names, node->name);
    FOR_EACH (node, plan->topdown.deeper.nodes, plan->topdown.deeper.node_count)
        string_list_add(names, node->name);
}

bool counter_plan_counts(const struct counter_plan *plan, const char *name)
{
    FOR_EACH (event, plan->events.items, plan->events.count)
        if (event->source == SOURCE_COUNTER &&
            (!name || (!event->hidden && metric_name_is(event->name, name))))
            return true;
    return false;
}

void counter_plan_free(struct counter_plan *plan)
{
    if (!plan)
        return;
    FOR_EACH (fd, plan->held_fds, plan->held_count)
        plan->host.kernel->close(plan->host.kernel, *fd);
    free(plan->held_fds);
    topdown_plan_release(&plan->topdown);
    events_release(&plan->events);
    string_list_release(&plan->advice);
    counter_host_release(&plan->host);
    free(plan);
}

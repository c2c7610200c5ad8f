#include "adapters/perf/counter_probe.h"

#include <errno.h>

#include "adapters/perf/counter_set.h"

enum { TRIAL_ITERATIONS = 20000, IMPOSSIBLE_PER_NS = 1000, IMPOSSIBLE_COUNT = 1000000000 };

struct trial {
    struct counter_set set;
    size_t pass;
    unsigned core_types;
    enum counter_error error;
};

static enum counter_error judge_trial(const struct event *event, struct perf_count count)
{
    if (count.running_ns < count.enabled_ns - count.enabled_ns / 100)
        return COUNTER_ERROR_BUSY;
    bool predictable = event->generic.traits & TRAIT_STEADY && event->privilege != PRIVILEGE_KERNEL;
    if (predictable && count.running_ns &&
        (count.value == 0 || count.value >= IMPOSSIBLE_COUNT ||
         count.value / count.running_ns > IMPOSSIBLE_PER_NS))
        return COUNTER_ERROR_NONSENSE;
    return COUNTER_ERROR_NONE;
}

static void run_trial(void *argument)
{
    struct trial *trial = argument;
    struct counter_set *set = &trial->set;
    const struct event *refused;
    int number = counter_set_open(set, trial->pass, 0, trial->core_types, &refused);
    if (number) {
        trial->error = counter_error_from_errno(number);
        return;
    }
    /* They start one by one, so only the time after the last start says whether all fit. */
    counter_set_start(set);
    AUTO_FREE struct perf_count *before = alloc_zeroed(set->events->count, sizeof *before);
    for (size_t i = 0; i < set->events->count; i++)
        before[i] = counter_set_read(set, i);
    for (volatile int i = 0; i < TRIAL_ITERATIONS; i++)
        ;
    for (size_t i = 0; i < set->events->count && !trial->error; i++)
        if (counter_set_is_open(set, i) && set->events->items[i].on_cpu_pmu)
            trial->error = judge_trial(&set->events->items[i],
                                       perf_count_since(counter_set_read(set, i), before[i]));
    counter_set_close(set);
}

enum counter_error probe_pass(const struct counter_host *host, const struct events *events,
                              size_t pass)
{
    struct trial trial = {.pass = pass, .core_types = ALL_CORE_TYPES};
    counter_set_init(&trial.set, host->kernel, events);
    if (host->pmus.core_type_count < 2) {
        run_trial(&trial);
    } else {
        for (size_t i = 0; i < host->pmus.core_type_count && !trial.error; i++) {
            const char *cpus = host->pmus.items[i].cpus;
            trial.core_types = 1u << i;
            host->kernel->visit(host->kernel, cpus ? cpus : "", run_trial, &trial);
        }
    }
    counter_set_release(&trial.set);
    return trial.error;
}

enum counter_error probe_group(const struct counter_host *host, struct events *events, size_t group)
{
    const size_t trial_pass = NO_PASS - 1;
    events_move_group(events, group, trial_pass);
    enum counter_error error = probe_pass(host, events, trial_pass);
    events_move_group(events, group, NO_PASS);
    return error;
}

static enum counter_error why_refused(const struct counter_host *host, const struct event *event,
                                      int number)
{
    enum counter_error error = counter_error_from_errno(number);
    bool filtered = event->privilege != PRIVILEGE_ALL && number != ENOENT;
    if (!event->on_cpu_pmu) {
        /* Such PMUs as msr take no exclude bits. */
        if (filtered && number == EINVAL)
            return host->user_only ? COUNTER_ERROR_NEEDS_PRIVILEGE
                                   : COUNTER_ERROR_NO_PRIVILEGE_FILTER;
        return error;
    }
    if (filtered && host->lacks_privilege_filter)
        return COUNTER_ERROR_NO_PRIVILEGE_FILTER;
    return error == COUNTER_ERROR_NO_SUCH_EVENT && !host->pmus.core_type_count
               ? COUNTER_ERROR_NO_PMU
               : error;
}

static void try_opening(const struct counter_host *host, struct event *event)
{
    unsigned opened = 0;
    int refusal = 0;
    for (size_t type = 0; type < CORE_TYPE_LIMIT; type++) {
        if (!(event->core_types & 1u << type))
            continue;
        int number = counter_host_try(host, event->codes[type], event->privilege);
        /* Intel's top-down events open only in a group that `slots` leads. */
        if (number == EINVAL && event->group && event->on_cpu_pmu &&
            !host->lacks_privilege_filter && !*event->generic.spelling)
            number = 0;
        if (number)
            refusal = number;
        else
            opened |= 1u << type;
    }
    event->core_types = opened;
    if (opened)
        event->source = SOURCE_COUNTER;
    else
        event->error = why_refused(host, event, refusal);
}

void probe_event(const struct counter_host *host, struct event *event, bool totals_suffice)
{
    unsigned traits = event->generic.traits;
    if (traits & TRAIT_CLOCK)
        event->privilege = PRIVILEGE_ALL;
    bool rusage_serves = totals_suffice && event->generic.twin && event->privilege == PRIVILEGE_ALL;
    if (event->error)
        return;
    if (event->generic.twin == TWIN_WALL_TIME) {
        event->source = rusage_serves ? SOURCE_RUSAGE : SOURCE_NONE;
        event->error = rusage_serves ? COUNTER_ERROR_NONE : COUNTER_ERROR_TOTAL_ONLY;
        return;
    }
    if (event->on_cpu_pmu && host->counts_nonsense) {
        event->error = COUNTER_ERROR_NONSENSE;
        return;
    }
    if (host->forbidden) {
        event->error = host->forbidden;
        event->source = rusage_serves ? SOURCE_RUSAGE : SOURCE_NONE;
        return;
    }
    if (traits & TRAIT_IN_KERNEL && event->privilege == PRIVILEGE_USER) {
        event->error = COUNTER_ERROR_KERNEL_EVENT;
        return;
    }
    if (host->user_only && event->privilege != PRIVILEGE_USER) {
        if (!(traits & TRAIT_CLOCK)) {
            event->error = COUNTER_ERROR_USER_ONLY;
            event->source = rusage_serves ? SOURCE_RUSAGE : SOURCE_NONE;
            if (rusage_serves || traits & TRAIT_IN_KERNEL || event->privilege == PRIVILEGE_KERNEL)
                return;
        }
        event->privilege = PRIVILEGE_USER;
    }
    try_opening(host, event);
}

void probe_pmu(struct counter_host *host)
{
    AUTO(events) events = {0};
    struct error impossible;
    if (!host->pmus.core_type_count ||
        !events_parse(&events, "{cycles},{instructions}", &host->pmus, &impossible))
        return;
    bool nonsense = false;
    FOR_EACH (event, events.items, events.count) {
        probe_event(host, event, false);
        if (event->source != SOURCE_COUNTER)
            continue;
        nonsense = probe_group(host, &events, event->group) == COUNTER_ERROR_NONSENSE;
        if (!nonsense)
            break;
    }
    host->counts_nonsense = nonsense;
}

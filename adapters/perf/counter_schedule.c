#include "adapters/perf/counter_schedule.h"

#include "adapters/perf/counter_probe.h"

struct schedule {
    const struct counter_host *host;
    struct events *events;
    bool multiplex;
    size_t pass_count;
};

static bool needs_counter(const struct event *event)
{
    return event->source == SOURCE_COUNTER && event->on_cpu_pmu;
}

static void group_ratios(struct events *events)
{
    size_t first_ratio_group = events->group_count + 1;
    FOR_EACH (event, events->items, events->count) {
        event->pass = needs_counter(event) ? NO_PASS : 0;
        if (!needs_counter(event)) {
            event->group = 0;
            continue;
        }
        FOR_EACH (earlier, events->items, (size_t)(event - events->items))
            if (!event->group && earlier->group >= first_ratio_group && event->generic.ratio &&
                earlier->generic.ratio == event->generic.ratio &&
                earlier->privilege == event->privilege)
                event->group = earlier->group;
        if (!event->group)
            event->group = ++events->group_count;
    }
}

/* Into the first pass that has room. Gives why the group cannot be counted even alone. */
static enum counter_error place_group(struct schedule *schedule, size_t group)
{
    enum counter_error error = probe_group(schedule->host, schedule->events, group);
    if (error)
        return error;
    for (size_t pass = 0;; pass++) {
        events_move_group(schedule->events, group, pass);
        if (pass == schedule->pass_count) {
            schedule->pass_count++;
            return COUNTER_ERROR_NONE;
        }
        if (schedule->multiplex || !probe_pass(schedule->host, schedule->events, pass))
            return COUNTER_ERROR_NONE;
    }
}

/* Gives whether the group had several events, which must now be placed one by one. */
static bool dissolve_group(struct events *events, size_t group)
{
    size_t members = 0;
    FOR_EACH (event, events->items, events->count)
        if (event->group == group && members++)
            event->group = ++events->group_count;
    return members > 1;
}

/* Instructions and cycles first: they are gated, and a tandem round has only pass 0. */
static struct event *next_unplaced(struct events *events)
{
    struct event *first = NULL;
    FOR_EACH (event, events->items, events->count) {
        if (event->pass != NO_PASS)
            continue;
        if (event->generic.traits & TRAIT_STEADY && !event->hidden)
            return event;
        first = first ? first : event;
    }
    return first;
}

size_t schedule_events(const struct counter_host *host, struct events *events, bool multiplex,
                       unsigned *errors)
{
    struct schedule schedule = {host, events, multiplex, 0};
    size_t last_users_group = events->group_count;
    group_ratios(events);
    for (struct event *event; (event = next_unplaced(events));) {
        size_t group = event->group;
        enum counter_error error = place_group(&schedule, group);
        if (!error)
            continue;
        if (!dissolve_group(events, group)) {
            event->source = SOURCE_NONE;
            event->error = error;
            event->group = event->pass = 0;
        } else if (group <= last_users_group && error != COUNTER_ERROR_NONSENSE) {
            *errors |= COUNTER_ERROR_BIT(COUNTER_ERROR_GROUP_SPLIT);
        }
    }
    return schedule.pass_count ? schedule.pass_count : 1;
}

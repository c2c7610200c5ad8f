/* The inside of a plan, for the meter that carries it out. */
#pragma once

#include "adapters/perf/counter_host.h"
#include "adapters/perf/counters.h"
#include "adapters/perf/event.h"
#include "adapters/perf/topdown_plan.h"

struct counter_plan {
    struct counter_host host;
    struct events events;
    int topdown_level;
    struct topdown_plan topdown;
    size_t pass_count; /* of our own counters; those under perf follow */
    bool multiplex;
    struct string_list advice;
    int *held_fds;
    size_t held_count;
};

/* Whether the event is counted on only some of this CPU's types of core. */
bool counter_plan_misses_cores(const struct counter_plan *plan, const struct event *event);

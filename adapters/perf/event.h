/* An event: what the user called it, how each PMU encodes it, and how a plan will count it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "adapters/perf/counter_errors.h"
#include "adapters/perf/event_generic.h"
#include "adapters/perf/pmu.h"

enum { EVENT_LIMIT = 256 };

#define NO_PASS SIZE_MAX

enum event_source { SOURCE_NONE, SOURCE_COUNTER, SOURCE_RUSAGE };

struct event {
    char *name;
    struct generic_event generic; /* zeroed unless it has one of perf's portable names */
    bool on_cpu_pmu;              /* it competes for the CPU's few counters */
    /* Bit N: codes[N] is for the Nth type of core. What is not on the CPU's PMU uses codes[0]. */
    unsigned core_types;
    struct perf_code codes[CORE_TYPE_LIMIT];
    bool names_its_pmu; /* so time on other types of core is not missing from its count */
    double scale;
    enum privilege privilege;
    size_t group; /* those with the same number count together; 0: none */
    bool hidden;  /* counted, but not reported */

    enum event_source source;
    enum counter_error error; /* why there is no source, or why it is second best */
    size_t pass;
};

struct events {
    struct event *items;
    size_t count;
    size_t group_count;
};

/* Adds the events of a list such as "cycles:u,{branches,cpu/event=0xc5/}". A name that is right,
 * but not for this machine, gives an event with an error. */
bool events_parse(struct events *events, const char *list, const struct pmus *pmus,
                  struct error *err);
void events_move_group(struct events *events, size_t group, size_t pass);
void events_truncate(struct events *events, size_t count);
void events_release(struct events *events);

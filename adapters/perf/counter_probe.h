/* Finds out what can be counted by counting it: an event may open and yet never run. */
#pragma once

#include "adapters/perf/counter_host.h"
#include "adapters/perf/event.h"

/* Opens the events of a pass on ourselves, runs a little and reads them, on each type of core.
 * Gives why they cannot all be counted at once, or COUNTER_ERROR_NONE. */
enum counter_error probe_pass(const struct counter_host *host, const struct events *events,
                              size_t pass);
/* The same for one group alone. Its events are left in no pass. */
enum counter_error probe_group(const struct counter_host *host, struct events *events,
                               size_t group);

/* A PMU that gets both cycles and instructions wrong is not believed about anything else. */
void probe_pmu(struct counter_host *host);

/* Decides the event's source, privilege and error, and drops the types of core that lack it.
 * Rusage may stand in only where `totals_suffice`: it has nothing to say until the command ends.
 * Whether an event on the CPU's PMU then runs is for probe_pass() to find. */
void probe_event(const struct counter_host *host, struct event *event, bool totals_suffice);

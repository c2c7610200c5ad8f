/* Spreads events over passes, so that each has a hardware counter to itself for a whole run. */
#pragma once

#include "adapters/perf/counter_host.h"
#include "adapters/perf/event.h"

/* Sets each event's pass and group, and gives the number of passes. A user's group, or else the
 * parts of a ratio, stay together if they fit. An event that never runs loses its source. With
 * `multiplex` there is one pass, in which the kernel gives the groups turns. Adds to `errors`.
 */
size_t schedule_events(const struct counter_host *host, struct events *events, bool multiplex,
                       unsigned *errors);

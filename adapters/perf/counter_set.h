/* The open descriptors of one pass's events. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "adapters/perf/event.h"
#include "adapters/perf/perf_kernel.h"

#define ALL_CORE_TYPES (~0u)

struct counter_set {
    const struct perf_kernel *kernel;
    const struct events *events; /* must not grow while the set lives */
    int (*fds)[CORE_TYPE_LIMIT]; /* for each event; -1 where closed */
};

void counter_set_init(struct counter_set *set, const struct perf_kernel *kernel,
                      const struct events *events);
/* Opens the counters of `pass` on `pid`, for some types of core. Gives 0, or an errno and the
 * event that it is about, with everything closed again. */
int counter_set_open(struct counter_set *set, size_t pass, pid_t pid, unsigned core_types,
                     const struct event **refused);
bool counter_set_is_open(const struct counter_set *set, size_t event);
void counter_set_start(const struct counter_set *set);
/* The total over the types of core. A counter that cannot be read seems never to have run. */
struct perf_count counter_set_read(const struct counter_set *set, size_t event);
void counter_set_close(struct counter_set *set);
void counter_set_release(struct counter_set *set);

struct perf_count perf_count_since(struct perf_count now, struct perf_count before);

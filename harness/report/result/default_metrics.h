/* Which metrics a reader wants to see without asking for all of them. */
#pragma once

#include "core/run/run.h"

enum metric_shown {
    SHOWN_IF_VERBOSE, /* it repeats another metric, or describes the machine */
    SHOWN_IF_CHANGED, /* worth a line only when it has changed */
    SHOWN_BY_DEFAULT,
};

enum metric_shown metric_shown(const struct benchmark *benchmark, const char *metric);
/* Where the benchmark's other metrics are not at hand, perf stat's default events are shown only if
 * verbose. */
enum metric_shown metric_name_shown(const char *metric);

/* Which metrics a reader wants to see without asking for all of them. */
#pragma once

#include "core/run/run.h"

enum prominence {
    PROMINENCE_ECHO,  /* it repeats another metric, or describes the machine */
    PROMINENCE_MINOR, /* worth a line only when it has changed */
    PROMINENCE_MAJOR,
};

enum prominence prominence_of(const struct benchmark *benchmark, const char *metric);
/* Where the benchmark's other metrics are not at hand, perf stat's default events are echoes. */
enum prominence prominence_of_name(const char *metric);

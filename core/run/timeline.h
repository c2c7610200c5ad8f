/* What was counted in one run of a command, interval by interval. */
#pragma once

#include "core/run/run.h"

struct time_slice {
    double end_s; /* since the command started */
    double duration_s;
    struct readings readings; /* the same metrics in the same order, in every slice of a run */
};

/* 0 if the command never ran in it. */
double time_slice_cpu_time(const struct time_slice *slice);
/* Fills `counts` as if the slice were a whole run, with its own wall and CPU times. */
void time_slice_as_benchmark(const struct time_slice *slice, struct benchmark *counts);

struct timeline {
    struct time_slice *slices;
    size_t count;
};

/* Copies the slice. The strings of its readings stay borrowed. */
void timeline_add(struct timeline *timeline, const struct time_slice *slice);
void timeline_release(struct timeline *timeline);

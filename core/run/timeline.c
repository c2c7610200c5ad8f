#include "core/run/timeline.h"

#include <math.h>
#include <stdlib.h>

static void record_time(struct benchmark *counts, const char *name, double seconds)
{
    struct reading time = {
        .name = name, .unit = UNIT_SECONDS, .meter = METER_PERF, .value = seconds};
    benchmark_record(counts, &time, ROUND_SOLO);
}

/* A counter is enabled for just as long as the command is on a CPU. */
double time_slice_cpu_time(const struct time_slice *slice)
{
    double longest = 0;
    FOR_EACH (reading, slice->readings.items, slice->readings.count)
        longest = fmax(longest, reading->counted_s / (1 - reading->uncounted_share));
    return longest;
}

void time_slice_as_benchmark(const struct time_slice *slice, struct benchmark *counts)
{
    record_time(counts, METRIC_WALL_TIME, slice->duration_s);
    record_time(counts, METRIC_CPU_TIME, time_slice_cpu_time(slice));
    FOR_EACH (reading, slice->readings.items, slice->readings.count)
        benchmark_record(counts, reading, ROUND_SOLO);
}

void timeline_add(struct timeline *timeline, const struct time_slice *slice)
{
    struct time_slice *copy = ARRAY_PUSH(timeline->slices, timeline->count);
    *copy = (struct time_slice){.end_s = slice->end_s, .duration_s = slice->duration_s};
    FOR_EACH (reading, slice->readings.items, slice->readings.count)
        readings_add(&copy->readings, *reading);
}

void timeline_release(struct timeline *timeline)
{
    FOR_EACH (slice, timeline->slices, timeline->count)
        readings_release(&slice->readings);
    free(timeline->slices);
    *timeline = (struct timeline){0};
}

#include "harness/measure/intervals.h"

#include "adapters/os/clock.h"
#include "adapters/perf/counters.h"

struct slicer {
    struct meter *counters;
    struct interval_watch *watch;
    double origin_s;
    double last_end_s;
};

static void end_slice(void *context)
{
    struct slicer *slicer = context;
    double end_s = clock_now_s() - slicer->origin_s;
    struct time_slice slice = {.end_s = end_s, .duration_s = end_s - slicer->last_end_s};
    counter_meter_read_interval(slicer->counters, &slice.readings);
    slicer->last_end_s = end_s;
    slicer->watch->slice_ended(slicer->watch, &slice);
    readings_release(&slice.readings);
}

bool intervals_finish(struct launcher *launcher, struct meter *counters,
                      struct interval_watch *watch, struct error *err)
{
    struct slicer slicer = {counters, watch, clock_now_s(), 0};
    struct progress_timer timer = {watch->interval_s, end_slice, &slicer};
    bool finished = launchers_finish(&launcher, 1, &timer, err);
    end_slice(&slicer);
    return finished;
}

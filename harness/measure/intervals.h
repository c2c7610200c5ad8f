/* Reads a command's counters at intervals while it runs, for `stat -I`. */
#pragma once

#include "adapters/meter/meter.h"
#include "adapters/os/launcher.h"
#include "core/run/timeline.h"

struct interval_watch {
    double interval_s;
    /* The readings' strings live as long as the counter plan. */
    void (*slice_ended)(struct interval_watch *watch, const struct time_slice *slice);
};

/* As launchers_finish(), for a held child that `counters` is attached to. The last slice ends
 * with the command, also after a signal, so the slices add up to the whole count. */
bool intervals_finish(struct launcher *launcher, struct meter *counters,
                      struct interval_watch *watch, struct error *err);

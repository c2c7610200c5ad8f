/* What all of one command's measuring shares. */
#pragma once

#include "adapters/store/store.h"
#include "core/base/observer.h"
#include "harness/measure/counter_plans.h"
#include "harness/measure/intervals.h"

struct measure_context {
    const struct string_list *inherited; /* the environment, less its secrets */
    const struct counter_plans *plans;
    const struct machine *machine;
    struct store *store; /* or NULL */
    bool *unstored;      /* see measure_store() */
    /* As store_or_set_aside(), which writes a report, and so is above this layer. */
    bool (*save)(struct store *store, struct run *runs, size_t count, struct observer *observer);
    struct observer *observer;
    struct interval_watch *watch; /* or NULL; for a benchmark that is `over_time` */
    const char *system_root;
    uint64_t seed;
    bool shows_counts;  /* counters are what the command is for */
    bool reports_turns; /* the terminal's report says who took turns, so no note need */
    double time_left_s; /* of the total budget; may be infinite */
    bool shared_tmpdir; /* leave TMPDIR as it is, as perf stat does */
    bool show_output;
};

/* The ways to run each side once. */
#pragma once

#include "harness/measure/runner.h"

struct round {
    struct runner *const *runners; /* in the order in which they are to start */
    size_t count;
    bool metered;
    int cpu; /* for sides that share one */
    const struct progress_timer *timer;
};

/* A strategy leaves what went wrong in each runner's `failure`. */
struct round_strategy {
    bool (*run)(const struct round *round, struct error *err);
    bool at_once; /* so a side that fails may be another's victim */
};

#define ROUND_DECLARATION(constant, name, strategy) extern const struct round_strategy strategy;
ROUND_TABLE(ROUND_DECLARATION)
/* In place of tandem_round, for a parallel program: the sides have all CPUs in turn. */
extern const struct round_strategy sliced_round;
/* For the warm-up: one side after the other, unmetered, filling each runner's footprint. */
extern const struct round_strategy traced_round;

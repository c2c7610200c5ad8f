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
    enum round_mode mode; /* of the samples that it gives */
    bool at_once;         /* so a side that fails may be another's victim */
};

/* One after the other. */
extern const struct round_strategy solo_round;
/* All together, on one CPU. */
extern const struct round_strategy tandem_round;
/* One after the other, unmetered, filling each runner's footprint. */
extern const struct round_strategy traced_round;

/* By the mode of the samples that are wanted. */
static const struct round_strategy *const round_strategies[ROUND_MODE_COUNT] = {
    [ROUND_SOLO] = &solo_round,
    [ROUND_TANDEM] = &tandem_round,
};

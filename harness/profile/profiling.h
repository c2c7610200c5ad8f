/* Runs a benchmark under a sampler, on one side or on two. */
#pragma once

#include "harness/build/machine_turn.h"
#include "harness/measure/executor.h"

enum { MOST_PROFILED_SIDES = 2 };

struct profiling {
    struct runner_options options;
    struct benchmark_side sides[MOST_PROFILED_SIDES]; /* it supplies their records */
    struct profile profiles[MOST_PROFILED_SIDES];     /* of all rounds so far */
    size_t side_count;
    enum round_mode mode;
    /* For the progress bar. It is done when both are reached. */
    size_t wanted_rounds;
    double budget_s;
    /* Kept by the functions below: */
    size_t rounds;
    struct benchmark records[MOST_PROFILED_SIDES];
    struct layout_rounds layouts; /* the caller may set `most` and `budget_s` */
    struct executor executor;
    struct random random;
    struct machine_turn turn;
};

/* These return false only when the tool cannot work, or is interrupted. */

/* Runs `setup` and the warm-up. */
bool profiling_begin(struct profiling *profiling, struct error *err);
/* Adds one run to each side's profile: also, as far as it can, a run that failed or was stopped. */
bool profiling_round(struct profiling *profiling, struct error *err);
/* Why a side's command or hook failed, or NULL. */
const char *profiling_failure(const struct profiling *profiling);
/* Runs `cleanup`, and puts all caveats in the profiles. */
void profiling_end(struct profiling *profiling);
void profiling_release(struct profiling *profiling);

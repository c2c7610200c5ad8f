/* Runs a benchmark under a sampler, on one side or on two. */
#pragma once

#include "harness/build/machine_turn.h"
#include "harness/measure/runner.h"
#include "harness/measure/sitting.h"

struct profiled_side {
    const struct benchmark_config *config;
    const struct build *build;
    struct profile profile;  /* of all rounds so far */
    struct benchmark record; /* whether it failed, and why */
    struct lane lane;
};

struct profiling {
    const struct bench *bench;
    const struct sampling *sampling;
    struct profiled_side sides[MOST_CHILDREN];
    size_t side_count;
    double hook_timeout_s;
    bool tandem;
    /* For the progress bar. It is done when both are reached. */
    size_t wanted_rounds;
    double budget_s;
    /* Kept by the functions below: */
    size_t rounds;
    double began_s;
    int tandem_cpu;
    struct turn turn;
};

/* These return false only when the tool cannot work, or is interrupted. */

/* Runs `setup` and the warm-up. */
bool profiling_begin(struct profiling *profiling, struct error *err);
/* Adds one run to each side's profile: also, as far as it can, a run that failed or was stopped. */
bool profiling_round(struct profiling *profiling, size_t first_side, struct error *err);
/* Why a side's command or hook failed, or NULL. */
const char *profiling_failure(const struct profiling *profiling);
double profiling_spent_s(const struct profiling *profiling);
/* Runs `cleanup`, and puts all caveats in the profiles. */
void profiling_end(struct profiling *profiling);
void profiling_release(struct profiling *profiling);

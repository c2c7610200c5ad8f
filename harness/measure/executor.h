/* Runs one benchmark's rounds over any number of sides, for timing and for profiling alike.
 *
 * A side that fails has that put in its record, and takes no part from then on. These functions
 * return false only when the tool cannot work, or is interrupted. */
#pragma once

#include "harness/measure/layout_rounds.h"
#include "harness/measure/round_strategy.h"
#include "harness/measure/service.h"
#include "stats/random.h"

struct executor {
    const struct benchmark_side *sides; /* of several, the first is the base */
    size_t side_count;
    struct runner_options options;
    struct random *random;
    /* For the progress bar: the seconds that measuring will take in all, or NaN. */
    double (*forecast_s)(const struct executor *executor);
    const void *caller;
    bool survives_collisions;      /* a failure in a round of sides at once then fails nobody */
    struct layout_rounds *layouts; /* zeroed, the sides run as built */

    /* Kept by the functions below: */
    struct runner runners[MOST_SIDES];
    struct services services; /* the caller says whether they may be up together */
    size_t rounds[ROUND_MODE_COUNT];
    double origin_s; /* when measuring began; the caller may move it, to leave time out */
    double setup_s;
    double block_s; /* what beginning a block costs, at the most so far; 0: blocks share nothing */
    double restart_s; /* the services' part of it, which counts against the budget */
    int warmups_done;
    char *collision; /* that failure, in the latest round; else NULL */
    size_t order[ROUND_MODE_COUNT][MOST_SIDES];
    int cpu;
    struct held_output held;
};

/* Runs `setup`. With `isolate`, also a traced warm-up run, as often as it takes for each side to
 * be seen to run its own revision. Close the executor whatever the outcome. */
bool executor_open(struct executor *executor, bool isolate, struct error *err);
/* What is left of the warm-up. With `trace`, each runner then has the last run's footprint. */
bool executor_warm_up(struct executor *executor, bool trace, struct error *err);
/* Gives the sides what the rounds of this block share. With `anew` it is the block's first round;
 * else a round of another kind may have come in between. */
bool executor_enter_block(struct executor *executor, size_t block, bool anew, struct error *err);
/* As layout_rounds_place(). */
bool executor_place_layout(struct executor *executor, size_t layout, bool base_alone,
                           struct error *err);
/* One metered round. */
bool executor_round(struct executor *executor, enum round_mode mode, struct error *err);
void executor_close(struct executor *executor);

/* Whether any side but the base is left. */
bool executor_has_work(const struct executor *executor);
double executor_spent_s(const struct executor *executor);

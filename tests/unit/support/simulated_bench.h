/* A made-up machine that runs sides for as long as the real stopping rule asks, for the real judge.
 */
#pragma once

#include "harness/judge/stopping_rule.h"
#include "stats/random.h"

enum noise { NOISE_NORMAL, NOISE_HEAVY_TAILS, NOISE_TWO_CLUSTERS, NOISE_DRIFT, NOISE_COUNT };
extern const char *const noise_names[NOISE_COUNT];

struct scenario {
    enum noise noise;
    bool tandem;
    double run_s;         /* the base's CPU time on a calm machine */
    double tandem_spread; /* of a round's log ratio of CPU times */
    double solo_spread;
    double queue_share; /* the mean wait for a CPU, as a part of a solo run */
    double more_work;   /* in the head, as parts of run_s */
    double more_sleep;
    size_t other_heads;  /* before that one, in the same rounds; they are as the base is */
    double base_threads; /* 0 is 1; the head is always serial */
    /* Above 0, layouts are measured, and the code's place in its cache line costs up to this. */
    double alignment_cost;
    double
        layout_noise; /* the standard deviation of the luck that the sides' layouts do not share */
    size_t block_rounds;
    size_t most_layouts;
    double budget_s;
    double limit_s; /* 0: none */
    double spare_s; /* that other benchmarks leave */
    size_t fixed_runs;
    size_t suite_size;
    struct thresholds thresholds;
};

struct simulated {
    struct result result; /* the comparisons alone; the changed head's side is NULL */
    size_t rounds[ROUND_MODE_COUNT];
    enum benchmark_stop stop;
    double seconds; /* with a warm-up */
};

struct simulated simulate(const struct scenario *scenario, struct random *random);
/* Of `suite_size` such benchmarks, with their summary. It has no rounds, stop or seconds. */
struct simulated simulate_suite(const struct scenario *scenario, struct random *random);
void simulated_release(struct simulated *simulated);

double simulated_normal(struct random *random);

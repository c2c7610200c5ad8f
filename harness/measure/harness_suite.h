/* One side's microbenchmark suite: its inner benchmarks, and how many iterations each is to run. */
#pragma once

#include "harness/measure/fork_servers.h"
#include "harness/measure/runner.h"

/* It must not be moved. Zeroed, it lists nothing. */
struct harness_suite {
    struct harness_host host;
    const struct harness_driver *driver;
    struct inner_benchmarks inner;
    struct benchmark record; /* has the failure, if they could not be listed */
    struct runner runner;    /* open only while they are listed and calibrated */
    struct temporary folder;
    char *tmpdir; /* that runner's, which the command's words may name */
    char *links;  /* the folder of records of what the harness linked, or NULL */
    struct fork_servers servers;
};

/* How one side runs one inner benchmark. */
struct inner_plan {
    struct harness_suite *suite;
    struct inner_benchmark *benchmark; /* NULL: this side lacks it, or skips it */
    char *failure;                     /* or NULL; it cannot be run */
    uint64_t count;                    /* of iterations, alike for all sides */
    double iteration_s;                /* roughly, with its untimed work */

    bool parallel;  /* for a harness that reads no CPU clock: it runs threads of its own */
    bool own_clock; /* it pauses a timer that reads no CPU clock, so only that timer will do */
};

/* Runs `setup`, and lists them. `payloads` is a folder that outlives the suite. Release it whatever
 * the outcome. */
bool harness_suite_list(struct harness_suite *suite, const struct benchmark_side *side,
                        const struct runner_options *options, const char *payloads,
                        struct error *err);
/* Fills in the plans of one inner benchmark, one for each side, by trial runs. */
bool harness_suites_calibrate(struct inner_plan *plans, size_t count, struct error *err);
/* Runs `cleanup`. The plans can then be run. */
void harness_suite_finish(struct harness_suite *suite);
void harness_suite_release(struct harness_suite *suite);

/* The variables by which a driver tells the preloaded clock what to do. */
#pragma once

/* For Google Benchmark: the nanoseconds that each batch of iterations is to seem to take, with
 * spaces between. The last batch takes its true time as well. */
#define CLOCK_BATCHES_VARIABLE "BENCHREG_BATCHES"

/* For criterion: how often a run of one iteration reads the clock, or 0 to count that. */
#define CLOCK_READS_VARIABLE "BENCHREG_CLOCK_READS"
/* The file that gets "READS CPU_NS WALL_NS" for what criterion timed. */
#define CLOCK_REPORT_VARIABLE "BENCHREG_CLOCK_REPORT"

enum {
    CRITERION_PLAIN_READS = 4, /* where the benchmark itself reads no clock */
    CRITERION_WARM_UP_S = 100, /* what its one iteration of warm-up seems to take */
};

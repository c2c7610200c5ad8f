/* What the perf program prints. None of it is a stable format, so each reader looks only for the
 * few things that all versions have. */
#pragma once

#include "adapters/perf/pmu.h"

/* Adds GROUP=METRIC for each metric of each group in the output of `perf list`. */
void perf_output_groups(const char *output, struct string_list *members);

/* The code that `perf stat -vv` counts its command with, on the PMU of that type. */
bool perf_output_code(const char *output, uint32_t type, struct perf_code *code);

/* These read the output of `perf stat -j`. */
struct perf_coverage {
    bool unsupported; /* some event did not open */
    bool uncounted;   /* or never had a turn on a counter */
    double share;     /* of the run, for the event that was counted least; NaN if there is none */
    double counted_s;
};
struct perf_coverage perf_output_coverage(const char *output);
/* A percentage is given as a fraction. NaN if it is not there. */
double perf_output_metric(const char *output, const char *metric);

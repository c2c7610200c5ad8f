/* What `harness` can name. A row has the name, and its `struct harness_driver`. */
#pragma once

#define HARNESS_TABLE(ROW)                                                                         \
    ROW("go", go_driver)                                                                           \
    ROW("google-benchmark", google_benchmark_driver)                                               \
    ROW("criterion", criterion_driver)                                                             \
    ROW("pytest-benchmark", pytest_driver)

/* A harness is its row's number, from 1. */
enum { HARNESS_NONE };

#define METER_HARNESS "harness"
/* The time is what the harness read from the wall's clock, less the wait for a CPU. */
#define METER_HARNESS_CLOCK "harness-clock"
#define SCOPE_ITERATION "one iteration"
#define METRIC_GO_ALLOCATIONS "allocs/op"

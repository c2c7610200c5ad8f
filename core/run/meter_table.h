/* What `meter` can name. A row has the name; the primary metric, if the meter counts and reads no
 * clock; whether the program does the counting; and the `struct meter_kind` that opens it. */
#pragma once

#include "core/run/metric.h"

#define METER_TABLE(ROW)                                                                           \
    ROW("auto", NULL, false, auto_meter)                                                           \
    ROW(METER_RUSAGE, NULL, false, rusage_meter)                                                   \
    ROW(METER_CACHEGRIND, METRIC_INSTRUCTIONS, false, cachegrind_meter)                            \
    ROW(METER_HEAP, METRIC_ALLOCATIONS, true, sampler_meter)                                       \
    ROW(METER_CALLS, METRIC_CALLS, true, sampler_meter)                                            \
    ROW(METER_LLVM, METRIC_BLOCKS, true, sampler_meter)                                            \
    ROW(METER_GHC, METRIC_ALLOCATED, true, sampler_meter)

#define METER_NUMBER(name, primary, self_counted, kind) +1 // NOLINT(bugprone-macro-parentheses)
enum { METER_AUTO, METER_COUNT = 0 METER_TABLE(METER_NUMBER) };

/* In the table's order, and then NULL. */
extern const char *const meter_names[];
/* What takes the place of CPU time under the meter of that name, or NULL. */
const char *meter_primary_metric(const char *meter);
/* Whether an instrumented program counted it, and so whether it is only as steady as that is. */
bool metric_is_self_counted(const struct metric *metric);

/* The meter of a benchmark that reports its own results, as a micro-benchmark suite does. Each run
 * gives one sample, its median, of a metric "INNER METRIC" for each result: repetitions inside one
 * process share its luck, and so are no independent samples. */
#pragma once

#include "adapters/meter/meter.h"
#include "core/run/results_source.h"
#include "core/run/run.h"

enum { RESULTS_MOST_METRICS = 2000, RESULTS_MOST_BYTES = 16 << 20 };

/* `path` is where the source's file is, if it has one. `record` holds the runs so far, and is
 * given the reader's warnings. The source and the record must outlive the meter. */
struct meter *results_meter_open(const struct results_source *source, const char *path,
                                 struct benchmark *record);

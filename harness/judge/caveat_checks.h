/* Turns what the statistics show into caveats. */
#pragma once

#include "core/verdict/result.h"

/* Outliers, drift and two clusters in the benchmark's solo times, and metrics with no value. */
void caveats_check_samples(struct benchmark *benchmark);
/* The gated metrics that stayed open without holding up the verdict. */
void caveats_check_unsettled(struct benchmark *benchmark, const struct comparisons *comparisons);

/* The columns of `perf stat -x`, in its order and units. */
#pragma once

#include "core/base/text.h"
#include "core/run/run.h"

/* A line for each event. `time` is an interval's first column, or NULL. */
void perf_columns_write(const struct benchmark *benchmark, const char *time, const char *separator,
                        struct text *out);

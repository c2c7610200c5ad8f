/* Whether the sides of a benchmark may run at once. Each returns why not, for the caller to free,
 * or else NULL. Sides that have failed do not count. */
#pragma once

#include "harness/measure/runner.h"

/* From a traced run of each. */
char *tandem_check_sharing(const struct runner *runners, size_t count);
/* From the first solo round. */
char *tandem_check_memory(const struct benchmark_side *sides, size_t count,
                          int64_t available_memory);
/* Likewise: why they cannot share one CPU. */
char *tandem_check_threads(const struct benchmark_side *sides, size_t count);

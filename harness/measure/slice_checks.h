/* Whether time slices suit a benchmark. Each returns why not, for the caller to free, or else NULL.
 * Sides that have failed do not count. */
#pragma once

#include "harness/measure/runner.h"

/* After a solo round. */
char *slices_check_fit(const struct runner *runners, size_t count);
/* After a sliced round. */
char *slices_check_waits(const struct runner *runners, size_t count);
/* After rounds of both kinds: whether a side does as much work in tandem as alone. Against one or
 * two solo runs, a noisy machine can make it look otherwise. */
char *slices_check_work(const struct benchmark_side *sides, size_t count);

/* While a side is stopped, the waits of some of its threads go on. Whether the few solo rounds so
 * far suggest such a wait in a head, which more of them would show. */
bool slices_may_hide_waits(const struct benchmark_side *sides, size_t count);

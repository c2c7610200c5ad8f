/* A slow command's warm-up is much like any other run of it. So it stands in for the first solo
 * round, for as long as a verdict from one or two tandem rounds may yet come. */
#pragma once

#include "harness/measure/runner.h"

/* If the runners' latest runs qualify, records them as a solo round and returns its seconds. Else
 * 0. */
double slow_warm_up_record(struct runner *runners, size_t count);
/* False once tandem rounds show that it did extra work, or have gone on without a verdict. */
bool slow_warm_up_stands(const struct benchmark_side *sides, size_t count);

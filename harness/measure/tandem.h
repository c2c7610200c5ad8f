/* Whether the two sides of a benchmark may run at once. */
#pragma once

#include "harness/measure/runner.h"

/* An objection says why not, and is the caller's to free. It is NULL if there is none. */

/* Runs each side once under the tracer, as a warm-up. A side that fails so is run again without
 * it, and only that failure counts. */
bool tandem_trace_warmup(struct lane *lanes, const struct ticker *ticker, char **objection,
                         struct error *err);
/* From the first solo round: parallelism and memory. */
char *tandem_objection_to_load(const struct benchmark *base, const struct benchmark *head,
                               int64_t available_memory);

/* Whether the two sides of a benchmark may run at once. */
#pragma once

#include "adapters/os/footprint.h"
#include "core/run/run.h"

/* An objection says why not, and is the caller's to free. It is NULL if there is none. */

/* From a traced run of each side. */
char *tandem_objection_to_sharing(const struct footprint *base, const struct footprint *head);
/* From the first solo round: parallelism and memory. */
char *tandem_objection_to_load(const struct benchmark *base, const struct benchmark *head,
                               int64_t available_memory);

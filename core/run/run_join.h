/* Joins two copies of one run. Every choice follows a total order on what the copies hold, which
 * makes joining commutative, associative and idempotent. */
#pragma once

#include "core/run/run.h"

/* What two runs with one id disagree on, that copies of a run cannot: "suite", say. Else NULL. */
const char *run_conflict(const struct run *a, const struct run *b);
/* Gives `own`, which was loaded from a store, whatever `other` has more of. True if it gained. */
bool run_join(struct run *own, const struct run *other);

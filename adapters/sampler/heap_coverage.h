/* Whether what went through malloc can stand for a run's memory. */
#pragma once

#include "adapters/sampler/heap_census.h"
#include "core/run/caveat.h"

/* Fails if so much is missing that the counts would mislead, and else adds a caveat for whatever
 * is. Totals (`whole_or_nothing`) must lack no program. `max_rss` is 0 if it is not known. */
bool heap_coverage_check(const struct heap_census *census, uint64_t max_rss, bool whole_or_nothing,
                         struct caveats *caveats, struct error *err);

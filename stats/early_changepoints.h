/* A level among a series' first values is too brief for the usual test. A step after it can still
 * be plain, if it dwarfs both the spread of the samples behind each value and that of the levels.
 */
#pragma once

#include "stats/changepoints.h"

/* `spreads` has each value's, or NaN where that is unknown. Values that were taken apart may differ
 * by `wander` however alike their own samples are. Puts what it finds in front of `found`. */
void early_changepoints_add(const double *values, const double *spreads, size_t count,
                            double wander, struct changepoints *found);

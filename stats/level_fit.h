/* Fits levels that hold for a while, and then change, to a noisy series. It errs on the side of too
 * many changes, and leaves testing them to the caller. */
#pragma once

#include <stddef.h>

/* Gives each value its level, in time proportional to their number. */
void level_fit(const double *values, size_t count, double *levels);

/* Finds where an exact count changes. */
#pragma once

#include "stats/changepoints.h"

/* Every change of more than `fraction` of the value before it. Of the others, those that stand out
 * from the usual change, and if they are very many, the largest. */
struct changepoints exact_changepoints_of(const double *values, size_t count, double fraction);

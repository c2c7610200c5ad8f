/* A few extra looks, early on, that serve only to show that a change is small.
 *
 * The interim looks of shift.h keep nearly all of the error rate for later, and so are slow to give
 * the usual answer. These are sharper. A caller takes their interval only where it lies within the
 * threshold, so they can add no false alarm. Their cost in coverage is set by simulation. */
#pragma once

#include <stdbool.h>

#include "stats/shift.h"

struct early_look {
    double estimate;
    struct interval interval; /* infinite if there are too few blocks, or too many */
};

/* The looks are at 6, 8 and 10 blocks. For what is only a small part of a metric, `at_three` too.
 */
struct early_look early_look_at(const double *differences, size_t count, struct blocking blocking,
                                bool at_three, double alpha);

/* A profile summed by function. */
#pragma once

#include "core/profile/profile.h"

#define ALL_THREADS SIZE_MAX

struct function_total {
    size_t function;
    double self;
    double total; /* with its callees; a recursive function's cost counts once */
    uint64_t samples;
    uint64_t calls;
};

struct function_totals {
    struct function_total *rows; /* by self cost, highest first; only functions that were seen */
    size_t row_count;
    double cost;
    uint64_t samples;
};

struct function_totals function_totals_of(const struct profile *profile, size_t thread);
void function_totals_release(struct function_totals *totals);

/* A nanosecond, a byte or a count of 1. */
double profile_least_unit(const struct profile *profile);
/* The cost of a mean sample; where there are none, the least unit. */
double profile_quantum(const struct profile *profile);
/* Fills `functions` with the path to `node`, innermost first, and gives its length. */
size_t profile_path(const struct profile *profile, size_t node, size_t *functions, size_t most);

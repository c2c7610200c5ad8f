/* Where the next sitting should fall, given the earlier ones. */
#pragma once

#include <stddef.h>

struct level {
    double centre;
    double spread; /* between sittings */
    size_t count;  /* the sittings since the latest step, freaks apart */
    size_t freedom;
};

enum { LEVEL_ENOUGH_SITTINGS = 5 };

/* One value a sitting, the latest first, and at least one. Those before a clear step are left out.
 * Until there are enough, `assumed_spread` stands in for those that are lacking; pass NaN to assume
 * nothing. */
struct level level_of(const double *values, size_t count, double assumed_spread);
/* Half the width of the prediction interval for one more value, at confidence 1 - alpha. */
double level_radius(const struct level *level, double alpha);

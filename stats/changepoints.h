/* Finds where a noisy series steps from one level to another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "stats/contrast.h"

/* With fewer values, none is found. */
enum { CHANGEPOINTS_FEWEST_VALUES = 5 };

struct changepoint {
    struct location place; /* of the first value after it */
    double before;         /* the levels */
    double after;
    double radius;       /* of the 95% interval of their difference */
    size_t before_count; /* the values that those rest on */
    size_t after_count;
    bool fresh; /* so near the end that it is only suspected */
};

struct changepoints {
    struct changepoint *items;
    size_t count;
};

/* In order. Values that are `logarithmic` differ by a fraction of what they stand for. A slope
 * gives no changepoint. A `threshold` under 1% lets smaller ones be seen. */
struct changepoints changepoints_of(const double *values, size_t count, bool logarithmic,
                                    double threshold);
void changepoints_release(struct changepoints *changepoints);

/* Which of a comparison's changes a bisection follows, and how it sizes that change. */
#pragma once

#include "core/verdict/result.h"
#include "stats/pairwise_fit.h"

/* Of the gated comparisons, or those of `metric`, with a verdict that is `sought`: the worst
 * verdict, and then the largest change. Failing that, an open one that may well turn out so. */
const struct comparison *bisect_target_choose(const struct comparisons *comparisons,
                                              const char *metric, const bool sought[VERDICT_COUNT],
                                              const struct run *head);
/* The verdict that a comparison has, or would have if its estimate were sure. */
enum verdict bisect_target_verdict(const struct comparison *comparison, const struct run *head);

/* Sizes are the logarithms of ratios, or differences where the values are not all above 0. The
 * change between the two ends is always above 0. */
struct scale {
    bool relative;
    double direction;
    double base;
};

struct scale scale_of(const struct comparison *ends);
/* The error is infinite if there is no interval. */
struct estimate scale_size(const struct scale *scale, const struct comparison *comparison);
/* Between a size and a threshold, which is a fraction. */
double scale_from_threshold(const struct scale *scale, double threshold);
double scale_to_threshold(const struct scale *scale, double size);
/* A size as head / base - 1, or NaN. */
double scale_to_change(const struct scale *scale, double size);

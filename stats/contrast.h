/* How the values after a changepoint differ from those before it. */
#pragma once

#include <stddef.h>

enum { SIDE_MOST = 128 };

/* Some consecutive values, by the statistics of Yuen's test, which outliers do not move. */
struct side {
    const double *values;
    size_t count;
    double centre;   /* the trimmed mean */
    double variance; /* `count` times the centre's */
    size_t freedom;
    double low; /* where trimming ends */
    double high;
    double farthest; /* of any value from the centre */
};

/* Of 1 to SIDE_MOST values. */
struct side side_of(const double *values, size_t count);

/* The sides adjoin. */
struct contrast {
    struct side before;
    struct side after;
    double variance; /* pooled */
    size_t freedom;
};

struct contrast contrast_at(const double *changepoint, size_t before, size_t after);
/* How much the likeness of neighbours adds to the variance of a mean: a factor, from 1 up. */
double contrast_inflation(const struct contrast *contrast);
/* Wilcoxon's statistic, in standard deviations, and positive in the direction of the change. */
double contrast_rank_score(const struct contrast *contrast);
/* How much better a straight line fits than two levels, as twice a log likelihood ratio. */
double contrast_ramp_score(const struct contrast *contrast);

/* Places for the changepoint, counted from the start of `before`. Neither side is left empty. */
struct location {
    size_t earliest;
    size_t likeliest;
    size_t latest;
};

struct location contrast_locate(const struct contrast *contrast);

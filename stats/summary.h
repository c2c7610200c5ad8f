/* Descriptive statistics. No function here changes the caller's array. */
#pragma once

#include <stddef.h>

struct interval {
    double low;
    double high;
};

/* What cannot be had from so few values is NaN. */
struct summary {
    size_t count;
    double mean;
    double stddev;         /* of the sample, over n - 1 */
    double standard_error; /* of the mean; relative to it, this is perf's "+- x%" */
    double median;
    double min;
    double max;
};

struct summary summary_of(const double *values, size_t count);
/* Student's interval for the mean, at confidence 1 - alpha. */
struct interval summary_interval(const struct summary *summary, double alpha);

double median_of(const double *values, size_t count);
/* The median absolute deviation, scaled to equal the standard deviation of normal data. */
double robust_spread(const double *values, size_t count);
/* The caller frees it. */
double *sorted_copy(const double *values, size_t count);
/* The one exception: it sorts in place, and for up to a few hundred values outruns qsort(). */
void sort_few(double *values, size_t count);

/* Zeroed room for one more than `count`, or it aborts: stats/ may not include core/. */
void *stats_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

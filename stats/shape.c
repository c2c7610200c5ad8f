#include "stats/shape.h"

#include <math.h>
#include <stdlib.h>

#include "stats/summary.h"

enum { FEWEST_FOR_OUTLIERS = 5, FEWEST_FOR_SHAPE = 9, MOST_FOR_TREND = 400 };

static size_t count_outliers(const double *values, size_t count, double median, double least)
{
    double reach = fmax(8 * robust_spread(values, count), least);
    size_t outliers = 0;
    for (size_t i = 0; i < count; i++)
        outliers += fabs(values[i] - median) > reach;
    return outliers;
}

/* Mann and Kendall's test, on an even thinning of a long series. */
static double trend_score(const double *values, size_t count)
{
    size_t stride = (count + MOST_FOR_TREND - 1) / MOST_FOR_TREND;
    double used = 0;
    double rises = 0;
    for (size_t i = 0; i < count; i += stride, used++)
        for (size_t j = i + stride; j < count; j += stride)
            rises += (values[j] > values[i]) - (values[j] < values[i]);
    return rises / sqrt(used * (used - 1) * (2 * used + 5) / 18);
}

/* The cut that leaves the least variance within the two parts. */
static size_t best_cut(const double *sorted, size_t count, size_t smallest)
{
    double mean = summary_of(sorted, count).mean;
    double below = 0;
    double best = -1;
    size_t cut = smallest;
    for (size_t size = 1; size + smallest <= count; size++) {
        below += sorted[size - 1] - mean;
        double between = below * below / ((double)size * (double)(count - size));
        if (size >= smallest && between > best) {
            best = between;
            cut = size;
        }
    }
    return cut;
}

static void find_clusters(const double *values, size_t count, double least, struct shape *shape)
{
    double *sorted = sorted_copy(values, count);
    size_t cut = best_cut(sorted, count, count / 5 > 3 ? count / 5 : 3);
    struct summary low = summary_of(sorted, cut);
    struct summary high = summary_of(sorted + cut, count - cut);
    free(sorted);
    /* The halves of one bell lie 2.3 of their own deviations apart, those of a flat spread 3.5. */
    double distance = high.median - low.median;
    double needed = (4 + 30 / (double)count) * fmax(low.stddev, high.stddev);
    shape->two_clusters = distance > least && distance > needed;
    shape->low_cluster = low.median;
    shape->high_cluster = high.median;
}

struct shape shape_of(const double *values, size_t count, double tolerance)
{
    struct shape shape = {0};
    double median = median_of(values, count);
    double least = fabs(median) * tolerance;
    if (count >= FEWEST_FOR_SHAPE) {
        size_t third = count / 3;
        shape.drift = median_of(values + count - third, third) / median_of(values, third) - 1;
        shape.drifts = isfinite(shape.drift) && fabs(shape.drift) > tolerance &&
                       fabs(trend_score(values, count)) > 3;
        find_clusters(values, count, least, &shape);
    }
    if (count >= FEWEST_FOR_OUTLIERS && !shape.two_clusters)
        shape.outliers = count_outliers(values, count, median, least);
    return shape;
}

#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stats/distribution.h"

enum { FEW = 64 };

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

void *stats_allocate(size_t count, size_t size)
{
    void *items = calloc(count + 1, size);
    if (!items)
        abort();
    return items;
}

double *sorted_copy(const double *values, size_t count)
{
    double *sorted = stats_allocate(count, sizeof *sorted);
    if (count)
        memcpy(sorted, values, count * sizeof *sorted);
    if (count > FEW)
        qsort(sorted, count, sizeof *sorted, ascending);
    else
        sort_few(sorted, count);
    return sorted;
}

void sort_few(double *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

double median_of(const double *values, size_t count)
{
    double *sorted = sorted_copy(values, count);
    double median = count ? sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2 : NAN;
    free(sorted);
    return median;
}

double robust_spread(const double *values, size_t count)
{
    double median = median_of(values, count);
    double *distances = sorted_copy(values, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(distances[i] - median);
    double spread = 1.482602218505602 * median_of(distances, count);
    free(distances);
    return spread;
}

struct summary summary_of(const double *values, size_t count)
{
    struct summary summary = {count, count ? 0 : NAN, NAN, NAN, median_of(values, count), NAN, NAN};
    /* Welford's update: a plain sum of squares cancels on large counts that barely vary. */
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double step = values[i] - summary.mean;
        summary.mean += step / (double)(i + 1);
        squares += step * (values[i] - summary.mean);
        summary.min = fmin(summary.min, values[i]);
        summary.max = fmax(summary.max, values[i]);
    }
    if (count > 1) {
        summary.stddev = sqrt(squares / (double)(count - 1));
        summary.standard_error = summary.stddev / sqrt((double)count);
    }
    return summary;
}

struct interval summary_interval(const struct summary *summary, double alpha)
{
    double radius = summary->count > 1
                        ? student_critical(alpha, summary->count - 1) * summary->standard_error
                        : NAN;
    return (struct interval){summary->mean - radius, summary->mean + radius};
}

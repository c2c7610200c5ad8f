#include "stats/shift.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "stats/distribution.h"

/* The part of alpha spent on interim looks. The last look has the most data, and gets the rest. */
static const double INTERIM_SHARE = 0.3;

static size_t look_size(size_t index)
{
    return (size_t)(index % 2 ? 7 : SHIFT_FIRST_LOOK) << (index / 2);
}

static size_t latest_look(size_t count)
{
    size_t index = 0;
    while (look_size(index + 1) <= count)
        index++;
    return index;
}

/* These add up to 1 over all looks. */
static double look_weight(size_t index)
{
    return 6 / ((double)(index + 6) * (double)(index + 7));
}

size_t shift_count_used(size_t count, enum looks look)
{
    return look == LOOK_INTERIM && count > SHIFT_FIRST_LOOK ? look_size(latest_look(count)) : count;
}

static size_t trimmed_each_end(size_t count)
{
    return count / 5;
}

double shift_estimate(const double *differences, size_t count)
{
    double *sorted = sorted_copy(differences, count);
    size_t trimmed = trimmed_each_end(count);
    double estimate = summary_of(sorted + trimmed, count - 2 * trimmed).mean;
    free(sorted);
    return estimate;
}

/* Tukey and McLaughlin's interval, with Yuen's standard error from the winsorised values. */
static struct interval trimmed_interval(const double *sorted, size_t count, double alpha)
{
    size_t trimmed = trimmed_each_end(count);
    size_t kept = count - 2 * trimmed;
    double *winsorised = sorted_copy(sorted, count);
    for (size_t i = 0; i < trimmed; i++) {
        winsorised[i] = sorted[trimmed];
        winsorised[count - 1 - i] = sorted[count - 1 - trimmed];
    }
    double error = summary_of(winsorised, count).stddev *
                   sqrt((double)(count - 1) / ((double)kept * (double)(kept - 1)));
    free(winsorised);
    double estimate = summary_of(sorted + trimmed, kept).mean;
    double radius = student_critical(alpha, kept - 1) * error;
    return (struct interval){estimate - radius, estimate + radius};
}

/* When runs fall into a fast and a slow cluster, up to a quarter of the pairs have the head slow
 * and the base fast. A few such pairs in a row agree closely and fool Student's t. So a bound
 * stands only if more pairs lie beyond it than that luck would give. */
static bool allow_for_clusters(const double *sorted, size_t count, double alpha,
                               struct interval *interval)
{
    size_t needed = binomial_critical(count, 0.25, alpha / 2);
    size_t beyond = needed < count ? needed : count;
    interval->low = fmin(interval->low, sorted[count - beyond]);
    interval->high = fmax(interval->high, sorted[beyond - 1]);
    return needed <= count;
}

struct interval shift_interval(const double *differences, size_t count, enum looks look,
                               double alpha)
{
    const struct interval unknown = {-INFINITY, INFINITY};
    if (count < (look == LOOK_INTERIM ? SHIFT_FIRST_LOOK : 2))
        return unknown;
    if (look != LOOK_ONLY)
        alpha *= look == LOOK_INTERIM ? INTERIM_SHARE : 1 - INTERIM_SHARE;
    double weight = look == LOOK_INTERIM ? look_weight(latest_look(count)) : 1;
    count = shift_count_used(count, look);

    double *sorted = sorted_copy(differences, count);
    struct interval interval = trimmed_interval(sorted, count, alpha * weight);
    bool enough = allow_for_clusters(sorted, count, alpha, &interval);
    free(sorted);
    /* An interim look can wait for more; any other has to make do with the range. */
    return enough || look != LOOK_INTERIM ? interval : unknown;
}

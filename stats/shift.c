#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>

#include "stats/distribution.h"

/* The part of alpha spent on interim looks. The last look has the most data, and gets the rest. */
static const double INTERIM_SHARE = 0.2;
/* The part of a leaning interval's alpha that goes to the bound further from zero. */
static const double OUTER_SHARE = 0.8;
/* The most that two clusters of runs can make of the chance that a pair is slow against fast. */
static const double CLUSTER_CHANCE = 0.25;
enum { FEWEST_FOR_TRIMMING_ALONE = 8 };

static size_t look_size(size_t index)
{
    if (index < 2)
        return SHIFT_FIRST_LOOK + index;
    return (size_t)(index % 2 ? 11 : 8) << (index / 2 - 1);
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

/* When runs fall into a fast and a slow cluster, a few pairs in a row can have the head slow and
 * the base fast. They agree closely, and fool Student's t. So a bound stands only if this many
 * pairs lie beyond it. Near misses fool it too, which a margin on the tail allows for; an interim
 * look has its margin in the small weight of its t. */
static size_t pairs_beyond_luck(size_t count, enum looks look, double alpha)
{
    return binomial_critical(count, CLUSTER_CHANCE, alpha / (look == LOOK_INTERIM ? 2 : 5));
}

size_t shift_fewest(double alpha)
{
    size_t count = SHIFT_FIRST_LOOK;
    while (pairs_beyond_luck(count, LOOK_LAST, alpha * (1 - INTERIM_SHARE)) > count)
        count++;
    return count;
}

static size_t trimmed_each_end(size_t count)
{
    return count / 5;
}

static double trimmed_mean(const double *sorted, size_t count, size_t trimmed)
{
    /* Summed about one of the values, so that equal values give exactly that value. */
    double excess = 0;
    for (size_t i = trimmed; i < count - trimmed; i++)
        excess += sorted[i] - sorted[trimmed];
    return sorted[trimmed] + excess / (double)(count - 2 * trimmed);
}

double shift_estimate(const double *differences, size_t count)
{
    double *sorted = sorted_copy(differences, count);
    double estimate = trimmed_mean(sorted, count, trimmed_each_end(count));
    free(sorted);
    return estimate;
}

/* Tukey and McLaughlin's interval, with Yuen's standard error from the winsorised values. */
static struct interval trimmed_interval(const double *sorted, size_t count, size_t trimmed,
                                        double alpha)
{
    size_t kept = count - 2 * trimmed;
    double least = sorted[trimmed];
    double most = sorted[count - 1 - trimmed];
    double estimate = trimmed_mean(sorted, count, trimmed);
    double winsorised_mean =
        estimate + (least - estimate + (most - estimate)) * (double)trimmed / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = fmin(fmax(sorted[i], least), most) - winsorised_mean;
        squares += distance * distance;
    }
    /* With the textbook's kept - 1 degrees of freedom, normal data pass the far tail that a large
     * suite needs twice as often as they should. A tenth of the count fewer puts that right. */
    size_t freedom = kept - 1 - (count + 2) / 10;
    double radius =
        student_critical(alpha, freedom) * sqrt(squares / ((double)kept * (double)(kept - 1)));
    return (struct interval){estimate - radius, estimate + radius};
}

/* Trimming a handful leaves so few degrees of freedom that the plain mean is usually far sharper,
 * unless there is an outlier. So each gets half of alpha, and the centre lies in both intervals. */
static struct interval student_interval(const double *sorted, size_t count, double alpha)
{
    size_t trimmed = trimmed_each_end(count);
    if (!trimmed || count >= FEWEST_FOR_TRIMMING_ALONE)
        return trimmed_interval(sorted, count, trimmed, alpha);
    struct interval robust = trimmed_interval(sorted, count, trimmed, alpha / 2);
    struct interval plain = trimmed_interval(sorted, count, 0, alpha / 2);
    return (struct interval){fmax(robust.low, plain.low), fmin(robust.high, plain.high)};
}

/* How far to move a bound that lies `excess` inside a difference that it has to take in. That
 * difference has noise of its own, so the bound goes past it, by up to the interval's radius. */
static double overreach(double excess, double radius)
{
    return excess > 0 ? excess + fmin(excess, radius) : 0;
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

    size_t beyond = pairs_beyond_luck(count, look, alpha);
    if (beyond > count && look != LOOK_ONLY)
        return unknown;
    if (beyond > count)
        beyond = count; /* the user chose so few, and has to make do with their range */

    double *sorted = sorted_copy(differences, count);
    struct interval interval = student_interval(sorted, count, alpha * weight);
    double radius = (interval.high - interval.low) / 2;
    interval.low -= overreach(interval.low - sorted[count - beyond], radius);
    interval.high += overreach(sorted[beyond - 1] - interval.high, radius);
    free(sorted);
    return interval;
}

/* The centre lies on one side of zero only, so only that side's two shares of alpha add up. A bound
 * may therefore take the large share where it faces away from zero, as both do about no change. */
struct interval shift_leaning_interval(const double *differences, size_t count, double alpha)
{
    struct interval tight = shift_interval(differences, count, LOOK_LAST, 2 * alpha * OUTER_SHARE);
    struct interval loose =
        shift_interval(differences, count, LOOK_LAST, 2 * alpha * (1 - OUTER_SHARE));
    return (struct interval){tight.low < 0 ? tight.low : fmax(loose.low, 0),
                             tight.high > 0 ? tight.high : fmin(loose.high, 0)};
}

#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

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

/* Yuen's squared standard error of a trimmed mean, from the winsorised values. */
static double trimmed_variance(const double *sorted, size_t count, size_t trimmed)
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
    return squares / ((double)kept * (double)(kept - 1));
}

/* With the textbook's degrees of freedom, normal data pass the far tail that a large suite needs
 * twice as often as they should. A tenth of the count fewer puts that right. */
static size_t freedom_lost_to_trimming(size_t count)
{
    return (count + 2) / 10;
}

/* Tukey and McLaughlin's interval. */
static struct interval trimmed_interval(const double *sorted, size_t count, size_t trimmed,
                                        double alpha)
{
    double estimate = trimmed_mean(sorted, count, trimmed);
    size_t freedom = count - 2 * trimmed - 1 - freedom_lost_to_trimming(count);
    double radius =
        student_critical(alpha, freedom) * sqrt(trimmed_variance(sorted, count, trimmed));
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

/* What a look has to go on. */
struct blocks {
    double *sorted; /* each block's centre, less how far its stratum lies from the others */
    size_t count;
    size_t passes; /* how many there would be, if none had been taken up again */
    double estimate;
    double variance; /* of the estimate; both are for several strata only */
    size_t freedom;
};

static double centre_of(const double *values, size_t count)
{
    double *sorted = sorted_copy(values, count);
    double centre = trimmed_mean(sorted, count, trimmed_each_end(count));
    free(sorted);
    return centre;
}

/* The strata may lie far apart, and not symmetrically. But all of them are there, so that is no
 * source of error: only the spread within each is. */
static void remove_strata(struct blocks *blocks, double *centres, size_t strata)
{
    double *members = sorted_copy(centres, blocks->count);
    double offsets[MOST_STRATA] = {0};
    for (size_t stratum = 0; stratum < strata; stratum++) {
        size_t count = 0;
        for (size_t i = stratum; i < blocks->count; i += strata)
            members[count++] = centres[i];
        double *sorted = sorted_copy(members, count);
        size_t trimmed = trimmed_each_end(count);
        offsets[stratum] = trimmed_mean(sorted, count, trimmed);
        blocks->estimate += (offsets[stratum] - offsets[0]) / (double)strata;
        blocks->variance += trimmed_variance(sorted, count, trimmed) / (double)(strata * strata);
        blocks->freedom += count - 2 * trimmed - 1;
        free(sorted);
    }
    blocks->estimate += offsets[0];
    if (blocks->count >= 5 * strata)
        blocks->freedom -= freedom_lost_to_trimming(blocks->count);
    for (size_t i = 0; i < blocks->count; i++)
        centres[i] += blocks->estimate - offsets[i % strata];
    free(members);
}

static struct blocks blocks_of(const double *differences, size_t count, struct blocking blocking,
                               enum looks look)
{
    size_t size = MAX(blocking.size, 1);
    size_t whole = look == LOOK_INTERIM ? count / size : (count + size / 2) / size;
    struct blocks blocks = {.passes = shift_count_used(MAX(whole, 1), look)};
    blocks.count = blocking.most ? MIN(blocks.passes, blocking.most) : blocks.passes;
    count = MIN(count, blocks.passes * size);
    double *centres = sorted_copy(differences, count);
    double *members = sorted_copy(differences, count);
    for (size_t block = 0; block < blocks.count; block++) {
        size_t held = 0;
        for (size_t first = block * size; first < count; first += blocks.count * size)
            for (size_t i = first; i < MIN(first + size, count); i++)
                members[held++] = differences[i];
        centres[block] = held == 1 ? members[0] : centre_of(members, held);
    }
    size_t strata = MIN(blocking.strata, MOST_STRATA);
    if (strata > 1 && blocks.count >= 2 * strata)
        remove_strata(&blocks, centres, strata);
    blocks.sorted = sorted_copy(centres, blocks.count);
    if (!blocks.freedom)
        blocks.estimate = trimmed_mean(blocks.sorted, blocks.count, trimmed_each_end(blocks.count));
    free(members);
    free(centres);
    return blocks;
}

double shift_estimate(const double *differences, size_t count, struct blocking blocking,
                      enum looks look)
{
    struct blocks blocks = blocks_of(differences, count, blocking, look);
    free(blocks.sorted);
    return blocks.estimate;
}

static struct interval interval_of(const struct blocks *blocks, enum looks look, double alpha)
{
    const struct interval unknown = {-INFINITY, INFINITY};
    size_t count = blocks->count;
    if (count < 2 || (look == LOOK_INTERIM && blocks->passes < SHIFT_FIRST_LOOK))
        return unknown;
    if (look != LOOK_ONLY)
        alpha *= look == LOOK_INTERIM ? INTERIM_SHARE : 1 - INTERIM_SHARE;
    if (look != LOOK_ONLY && pairs_beyond_luck(blocks->passes, look, alpha) > blocks->passes)
        return unknown;
    /* If the user chose too few, they have to make do with their range. */
    size_t beyond = MIN(pairs_beyond_luck(count, look, alpha), count);

    alpha *= look == LOOK_INTERIM ? look_weight(latest_look(blocks->passes)) : 1;
    double radius =
        blocks->freedom ? student_critical(alpha, blocks->freedom) * sqrt(blocks->variance) : 0;
    struct interval interval =
        blocks->freedom ? (struct interval){blocks->estimate - radius, blocks->estimate + radius}
                        : student_interval(blocks->sorted, count, alpha);
    radius = (interval.high - interval.low) / 2;
    interval.low -= overreach(interval.low - blocks->sorted[count - beyond], radius);
    interval.high += overreach(blocks->sorted[beyond - 1] - interval.high, radius);
    return interval;
}

struct interval shift_interval(const double *differences, size_t count, struct blocking blocking,
                               enum looks look, double alpha)
{
    if (!count)
        return (struct interval){-INFINITY, INFINITY};
    struct blocks blocks = blocks_of(differences, count, blocking, look);
    struct interval interval = interval_of(&blocks, look, alpha);
    free(blocks.sorted);
    return interval;
}

/* The centre lies on one side of zero only, so only that side's two shares of alpha add up. A bound
 * may therefore take the large share where it faces away from zero, as both do about no change. */
struct interval shift_leaning_interval(const double *differences, size_t count,
                                       struct blocking blocking, double alpha)
{
    struct interval tight =
        shift_interval(differences, count, blocking, LOOK_LAST, 2 * alpha * OUTER_SHARE);
    struct interval loose =
        shift_interval(differences, count, blocking, LOOK_LAST, 2 * alpha * (1 - OUTER_SHARE));
    return (struct interval){tight.low < 0 ? tight.low : fmax(loose.low, 0),
                             tight.high > 0 ? tight.high : fmin(loose.high, 0)};
}

#include "stats/contrast.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "stats/summary.h"

static const double TRIM = 0.2;
static const double MOST_CORRELATION = 0.9;

/* In locating: the kernel's width as a share of the spread, what the other side's values count for
 * in the shape of a side, and the density below which a value is an outlier to both. */
static const double KERNEL_WIDTH = 0.6;
static const double OTHER_SIDE_WEIGHT = 0.5;
static const double OUTLIER_DENSITY = 0.001;
/* How far the log likelihood may fall within the range, and how far before the search ends. */
static const double RANGE_DROP = 3.7;
static const double HOPELESS_DROP = 15;

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

struct side side_of(const double *values, size_t count)
{
    double sorted[SIDE_MOST];
    sort_few(memcpy(sorted, values, count * sizeof *sorted), count);
    size_t trimmed = count < 3 ? 0 : (size_t)(TRIM * (double)count + 0.5);
    size_t kept = count - 2 * trimmed;
    struct side side = {values, count, .freedom = kept - 1, .low = sorted[trimmed],
                        .high = sorted[count - 1 - trimmed]};
    /* Sums start from the lowest, since those of large counts would cancel. */
    double sum = 0;
    for (size_t i = trimmed; i < count - trimmed; i++)
        sum += sorted[i] - side.low;
    side.centre = side.low + sum / (double)kept;
    side.farthest = fmax(side.centre - sorted[0], sorted[count - 1] - side.centre);
    double mean = (sum + (double)trimmed * (side.high - side.low)) / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = clamp(sorted[i], side.low, side.high) - side.low - mean;
        squares += distance * distance;
    }
    side.variance = kept > 1 ? squares * (double)count / (double)(kept * (kept - 1)) : 0;
    return side;
}

struct contrast contrast_at(const double *changepoint, size_t before, size_t after)
{
    struct contrast contrast = {side_of(changepoint - before, before), side_of(changepoint, after),
                                0, 0};
    contrast.freedom = contrast.before.freedom + contrast.after.freedom;
    if (contrast.freedom)
        contrast.variance = (contrast.before.variance * (double)contrast.before.freedom +
                             contrast.after.variance * (double)contrast.after.freedom) /
                            (double)contrast.freedom;
    return contrast;
}

double contrast_inflation(const struct contrast *contrast)
{
    const struct side *sides[] = {&contrast->before, &contrast->after};
    double squares = 0;
    double products = 0;
    for (size_t s = 0; s < 2; s++) {
        double last = 0;
        for (size_t i = 0; i < sides[s]->count; i++) {
            double residual =
                clamp(sides[s]->values[i], sides[s]->low, sides[s]->high) - sides[s]->centre;
            squares += residual * residual;
            products += residual * last;
            last = residual;
        }
    }
    double correlation = squares > 0 ? clamp(products / squares, 0, MOST_CORRELATION) : 0;
    return (1 + correlation) / (1 - correlation);
}

double contrast_rank_score(const struct contrast *contrast)
{
    const struct side *before = &contrast->before;
    const struct side *after = &contrast->after;
    int balance = 0;
    for (size_t i = 0; i < after->count; i++)
        for (size_t k = 0; k < before->count; k++)
            balance +=
                (after->values[i] > before->values[k]) - (after->values[i] < before->values[k]);
    double pairs = (double)(before->count * after->count);
    double score = balance / sqrt(pairs * (double)(before->count + after->count + 1) / 3);
    return after->centre > before->centre ? score : -score;
}

double contrast_ramp_score(const struct contrast *contrast)
{
    const struct side *before = &contrast->before;
    size_t count = before->count + contrast->after.count;
    double reach = 2.5 * sqrt(contrast->variance);
    double sums[2] = {0};
    double moment = 0;
    double spacing = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_after = i >= before->count;
        double centre = is_after ? contrast->after.centre : before->centre;
        double value = clamp(before->values[i], centre - reach, centre + reach) - before->centre;
        double place = (double)i - (double)(count - 1) / 2;
        sums[is_after] += value;
        moment += place * value;
        spacing += place * place;
    }
    double rise = sums[1] / (double)contrast->after.count - sums[0] / (double)before->count;
    double by_levels =
        rise * rise * (double)(before->count * contrast->after.count) / (double)count;
    return reach > 0 ? (moment * moment / spacing - by_levels) / contrast->variance : -INFINITY;
}

/* The density that the other values give to the one at `index`, were it on `side`. */
static double density_on(const struct contrast *contrast, const struct side *side, size_t index,
                         double width)
{
    const double *own = contrast->before.values + index;
    const struct side *sides[] = {&contrast->before, &contrast->after};
    double sum = 0;
    double weights = 0;
    for (size_t s = 0; s < 2; s++) {
        double weight = sides[s] == side ? 1 : OTHER_SIDE_WEIGHT;
        double moved = *own - side->centre + sides[s]->centre;
        for (const double *other = sides[s]->values; other < sides[s]->values + sides[s]->count;
             other++) {
            if (other == own)
                continue;
            double distance = (moved - *other) / width;
            double base = 1 + distance * distance / 7;
            sum += weight / (base * base * base * base);
            weights += weight;
        }
    }
    return sum / weights + OUTLIER_DENSITY;
}

/* The log of the odds that the value at `index` is from after the changepoint. */
static double odds_of(const struct contrast *contrast, size_t index)
{
    double rise = fabs(contrast->after.centre - contrast->before.centre);
    double width = KERNEL_WIDTH * fmax(sqrt(contrast->variance), rise / 16);
    return width > 0 ? log(density_on(contrast, &contrast->after, index, width) /
                           density_on(contrast, &contrast->before, index, width))
                     : 0;
}

struct location contrast_locate(const struct contrast *contrast)
{
    size_t count = contrast->before.count + contrast->after.count;
    double likelihoods[2 * SIDE_MOST] = {0};
    size_t best = contrast->before.count;
    size_t first = best;
    size_t last = best;
    for (; first > 1 && likelihoods[first] > likelihoods[best] - HOPELESS_DROP; first--) {
        likelihoods[first - 1] = likelihoods[first] + odds_of(contrast, first - 1);
        best = likelihoods[first - 1] > likelihoods[best] ? first - 1 : best;
    }
    for (; last + 1 < count && likelihoods[last] > likelihoods[best] - HOPELESS_DROP; last++) {
        likelihoods[last + 1] = likelihoods[last] - odds_of(contrast, last);
        best = likelihoods[last + 1] > likelihoods[best] ? last + 1 : best;
    }
    while (likelihoods[first] < likelihoods[best] - RANGE_DROP)
        first++;
    while (likelihoods[last] < likelihoods[best] - RANGE_DROP)
        last--;
    return (struct location){first, best, last};
}

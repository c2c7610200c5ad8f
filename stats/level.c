#include "stats/level.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "stats/distribution.h"
#include "stats/summary.h"

/* The chance of seeing a step in a history that has none. */
static const double STEP_ALPHA = 0.01;
/* One sitting that stands apart may be a freak; two that agree are a level. */
enum { FEWEST_IN_A_LEVEL = 2 };

/* The median deviation of a few values is often far too small, so those get more room. */
static double freak_distance(const double *values, size_t count)
{
    return count > 3 ? (4 + 30 / (double)count) * robust_spread(values, count) : INFINITY;
}

static struct summary summary_within(const double *values, size_t count, double reach)
{
    double median = median_of(values, count);
    double *kept = sorted_copy(values, count);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(values[i] - median) <= reach)
            kept[kept_count++] = values[i];
    struct summary summary = summary_of(kept, kept_count);
    free(kept);
    return summary;
}

static double squares_of(const struct summary *summary)
{
    return summary->count > 1 ? summary->stddev * summary->stddev * (double)(summary->count - 1)
                              : 0;
}

/* Each value's distance from the median of its side. Returns their total size. */
static double find_residuals(const double *values, size_t count, size_t changepoint,
                             double *residuals)
{
    const double medians[] = {median_of(values, changepoint),
                              median_of(values + changepoint, count - changepoint)};
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        residuals[i] = values[i] - medians[i >= changepoint];
        total += fabs(residuals[i]);
    }
    return total;
}

/* If the values hold a clear step, shortens `count` to those before it, and gives the spread. */
static bool truncate_at_step(const double *values, size_t *count, double *spread)
{
    if (*count < LEVEL_ENOUGH_SITTINGS)
        return false;
    double *residuals = sorted_copy(values, *count);
    size_t best = FEWEST_IN_A_LEVEL;
    double least = INFINITY;
    for (size_t changepoint = best; changepoint + FEWEST_IN_A_LEVEL <= *count; changepoint++) {
        double total = find_residuals(values, *count, changepoint, residuals);
        if (total < least) {
            least = total;
            best = changepoint;
        }
    }
    find_residuals(values, *count, best, residuals);
    double reach = freak_distance(residuals, *count);
    free(residuals);

    struct summary near = summary_within(values, best, reach);
    struct summary far = summary_within(values + best, *count - best, reach);
    if (near.count < FEWEST_IN_A_LEVEL || far.count < FEWEST_IN_A_LEVEL)
        return false;
    size_t freedom = near.count + far.count - 2;
    double pooled = sqrt((squares_of(&near) + squares_of(&far)) / (double)freedom);
    double error = pooled * sqrt(1 / (double)near.count + 1 / (double)far.count);
    if (fabs(near.mean - far.mean) <=
        student_critical(STEP_ALPHA / (double)*count, freedom) * error)
        return false;
    *count = best;
    *spread = pooled;
    return true;
}

struct level level_of(const double *values, size_t count, double assumed_spread)
{
    while (truncate_at_step(values, &count, &assumed_spread))
        continue;
    struct summary summary = summary_within(values, count, freak_distance(values, count));
    double squares = squares_of(&summary);
    size_t freedom = summary.count - 1;
    if (summary.count < LEVEL_ENOUGH_SITTINGS && !isnan(assumed_spread)) {
        size_t assumed = LEVEL_ENOUGH_SITTINGS + 1 - summary.count;
        squares += assumed_spread * assumed_spread * (double)assumed;
        freedom += assumed;
    }
    return (struct level){summary.mean, freedom ? sqrt(squares / (double)freedom) : INFINITY,
                          summary.count, freedom};
}

double level_radius(const struct level *level, double alpha)
{
    return student_critical(alpha, level->freedom) * level->spread *
           sqrt(1 + 1 / (double)level->count);
}

#include "stats/level.h"

#include <math.h>
#include <stdlib.h>

#include "stats/distribution.h"
#include "stats/summary.h"

static struct summary summary_without_freaks(const double *values, size_t count)
{
    double median = median_of(values, count);
    double reach = count > 3 ? 6 * robust_spread(values, count) : INFINITY;
    double *kept = sorted_copy(values, count);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(values[i] - median) <= reach)
            kept[kept_count++] = values[i];
    struct summary summary = summary_of(kept, kept_count);
    free(kept);
    return summary;
}

struct level level_of(const double *values, size_t count, double assumed_spread)
{
    struct summary summary = summary_without_freaks(values, count);
    size_t seen = summary.count - 1;
    double squares = seen ? summary.stddev * summary.stddev * (double)seen : 0;
    size_t assumed = 0;
    if (count < LEVEL_ENOUGH_SITTINGS && !isnan(assumed_spread)) {
        assumed = LEVEL_ENOUGH_SITTINGS + 1 - count;
        squares += assumed_spread * assumed_spread * (double)assumed;
    }
    size_t freedom = seen + assumed;
    return (struct level){summary.mean, freedom ? sqrt(squares / (double)freedom) : INFINITY,
                          summary.count, freedom};
}

double level_radius(const struct level *level, double alpha)
{
    return student_critical(alpha, level->freedom) * level->spread *
           sqrt(1 + 1 / (double)level->count);
}

#include "stats/early_changepoints.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stats/distribution.h"
#include "stats/summary.h"

enum { LATEST = 6, WINDOW = 20, ENOUGH_TO_SHOW_WANDER = 12, FEWEST_BEFORE = 2, FEWEST_AFTER = 3 };
/* A step is so many times the noise, and twice that if it rests on few values. */
static const double CLEAR = 10;
enum { FEW = 8, FEWEST_WITHOUT_SAMPLES = 10 };

struct early_search {
    const double *values;
    const double *spreads;
    double wander;
    size_t bounds[LATEST + 2]; /* of the levels: 0, each step, and the end */
    size_t steps;
};

/* NaN unless most of the values have one. */
static double usual_spread(const double *spreads, size_t count)
{
    double known[LATEST + WINDOW];
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(spreads[i]))
            known[found++] = spreads[i];
    return found && 2 * found > count ? median_of(known, found) : NAN;
}

/* Sets `change`, and returns 1 or more if it passes. */
static double weigh(const struct early_search *search, size_t step, struct changepoint *change)
{
    size_t at = search->bounds[step + 1];
    size_t first = search->bounds[step];
    size_t end = MIN(search->bounds[step + 2], at + WINDOW);
    struct summary before = summary_of(search->values + first, at - first);
    struct summary after = summary_of(search->values + at, end - at);
    double spread = usual_spread(search->spreads + first, end - first);
    double noise = fmax(fmax(before.max - before.min, after.max - after.min) / 2, spread);
    if (isnan(spread) || end - first < ENOUGH_TO_SHOW_WANDER)
        noise = fmax(noise, search->wander);
    double shares = 1 / (double)before.count + 1 / (double)after.count;
    *change = (struct changepoint){{at, at, at},
                                   before.median,
                                   after.median,
                                   student_critical(0.05, end - first) * noise * sqrt(shares),
                                   before.count,
                                   after.count,
                                   before.count < FEWEST_BEFORE || after.count < FEWEST_AFTER};
    double rise = fabs(after.median - before.median);
    double strength = rise > 0 ? rise / (CLEAR * (end - first < FEW ? 2 : 1) * noise) : 0;
    /* A brief level between two others is a burst of noise. */
    bool is_burst = (step > 0 && before.count < FEWEST_AFTER) ||
                    (step + 1 < search->steps && after.count < FEWEST_AFTER);
    /* Without samples, only many values tell the noise, and one alone may be an outlier. */
    bool noise_unknown =
        isnan(spread) && (end - first < FEWEST_WITHOUT_SAMPLES || before.count < FEWEST_BEFORE);
    return is_burst || noise_unknown ? 1 - 1 / (1 + strength) : strength;
}

/* Every place starts as a step, and the weakest is dropped until all pass. */
static void prune(struct early_search *search, struct changepoint *changes)
{
    while (search->steps) {
        size_t weakest = 0;
        double least = INFINITY;
        for (size_t step = 0; step < search->steps; step++) {
            double strength = weigh(search, step, &changes[step]);
            weakest = strength < least ? step : weakest;
            least = fmin(least, strength);
        }
        if (least >= 1)
            return;
        memmove(&search->bounds[weakest + 1], &search->bounds[weakest + 2],
                (search->steps-- - weakest) * sizeof *search->bounds);
    }
}

void early_changepoints_add(const double *values, const double *spreads, size_t count,
                            double wander, struct changepoints *found)
{
    /* A suspicion this early gives way to what is found here. */
    size_t replaced =
        found->count && found->items->fresh && found->items->place.likeliest <= LATEST;
    size_t end = found->count > replaced ? found->items[replaced].place.likeliest : count;
    struct early_search search = {values, spreads, wander, .steps = MIN(MAX(end, 1) - 1, LATEST)};
    for (size_t step = 1; step <= search.steps; step++)
        search.bounds[step] = step;
    search.bounds[search.steps + 1] = end;
    struct changepoint changes[LATEST] = {0};
    prune(&search, changes);
    /* Only at the series' end may a brief level yet grow. */
    if (search.steps && end < count && changes[search.steps - 1].after_count < FEWEST_AFTER)
        search.steps--;
    if (!search.steps)
        return;
    size_t kept = found->count - replaced;
    struct changepoint *items = stats_allocate(search.steps + kept, sizeof *items);
    memcpy(items, changes, search.steps * sizeof *items);
    if (kept)
        memcpy(items + search.steps, found->items + replaced, kept * sizeof *items);
    free(found->items);
    *found = (struct changepoints){items, search.steps + kept};
}

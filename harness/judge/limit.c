#include "harness/judge/limit.h"

#include <math.h>

#include "core/base/text.h"

/* However long each is measured, a mean over so many layouts of both sides keeps this 95% radius.
 */
static bool layouts_are_too_few(const struct benchmark *benchmark,
                                const struct comparison *comparison)
{
    size_t most = benchmark->limits.most_layouts;
    if (!most || !benchmark->layouts.probed || !string_equal(comparison->unit, UNIT_SECONDS))
        return false;
    /* Until each has been run again, the spread is as likely to be noise. */
    size_t block =
        benchmark->block_rounds[comparison->basis == BASIS_TANDEM ? ROUND_TANDEM : ROUND_SOLO];
    if (comparison->evidence < 2 * most * (block ? block : 1))
        return false;
    double least_radius = 2 * benchmark->layouts.spread * sqrt(2 / (double)most);
    return least_radius > fmax(comparison->threshold, fabs(comparison->change));
}

static bool rounds_are_too_few(const struct benchmark *benchmark,
                               const struct comparison *comparison)
{
    size_t most = benchmark->limits.most_rounds;
    return most && (double)comparison->evidence * comparison->settling_budget >
                       (double)most * benchmark->seconds;
}

enum limit limit_of(const struct benchmark *benchmark, const struct comparison *comparison)
{
    if (benchmark->limits.reached == LIMIT_NONE)
        return LIMIT_NONE;
    if (benchmark->stop == STOP_FIXED)
        return LIMIT_RUNS;
    if (layouts_are_too_few(benchmark, comparison))
        return LIMIT_LAYOUTS;
    /* A handful of rounds forecasts far too many. */
    bool forecast_holds = comparison->evidence >= FEWEST_ROUNDS_TO_FORECAST;
    return forecast_holds && rounds_are_too_few(benchmark, comparison) ? LIMIT_ROUNDS
                                                                       : benchmark->limits.reached;
}

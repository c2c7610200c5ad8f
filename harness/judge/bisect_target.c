#include "harness/judge/bisect_target.h"

#include <math.h>

#include "core/base/text.h"
#include "core/run/service_metrics.h"

enum verdict bisect_target_verdict(const struct comparison *comparison, const struct run *head)
{
    if (comparison->verdict != VERDICT_INCONCLUSIVE || !comparison->evidence)
        return comparison->verdict;
    const struct benchmark *benchmark = run_benchmark(head, comparison->benchmark, 0);
    const struct metric *metric =
        benchmark ? benchmark_leading_metric(benchmark, comparison->metric) : NULL;
    bool worse = (comparison->delta > 0) != (metric && metric->higher_is_better);
    return worse ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
}

static double size_of(const struct comparison *comparison)
{
    return isnan(comparison->change) ? INFINITY : fabs(comparison->change);
}

/* Wall time, or a load's figure, that follows CPU time shows the same change through more noise. */
static bool only_echoes(const struct comparison *wall, const struct comparisons *comparisons)
{
    if (!string_equal(wall->metric, METRIC_WALL_TIME) &&
        !string_equal(wall->metric, METRIC_THROUGHPUT) &&
        !string_equal(wall->metric, METRIC_LATENCY_P50) &&
        !string_equal(wall->metric, METRIC_LATENCY_P99))
        return false;
    FOR_EACH (other, comparisons->items, comparisons->count)
        if (other->gated &&
            (string_equal(other->metric, METRIC_SERVICE_CPU_TIME) ||
             (string_equal(other->metric, METRIC_CPU_TIME) &&
              string_equal(wall->metric, METRIC_WALL_TIME))) &&
            string_equal(other->benchmark, wall->benchmark) && other->verdict == wall->verdict &&
            size_of(other) > size_of(wall) / 2)
            return true;
    return false;
}

/* Lower is better. */
static int rank_of(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_INCONCLUSIVE ? VERDICT_COUNT : (int)comparison->verdict;
}

const struct comparison *bisect_target_choose(const struct comparisons *comparisons,
                                              const char *metric, const bool sought[VERDICT_COUNT],
                                              const struct run *head)
{
    const struct comparison *best = NULL;
    FOR_EACH (each, comparisons->items, comparisons->count) {
        bool eligible = metric
                            ? each->verdict == VERDICT_FAILED || string_equal(each->metric, metric)
                            : each->gated && !only_echoes(each, comparisons);
        /* Measuring does not wait for a metric that is not gated, so that may have had few runs. */
        bool promising = each->verdict != VERDICT_INCONCLUSIVE || !each->gated ||
                         size_of(each) > each->threshold;
        if (eligible && promising && sought[bisect_target_verdict(each, head)] &&
            (!best || rank_of(each) < rank_of(best) ||
             (rank_of(each) == rank_of(best) && size_of(each) > size_of(best))))
            best = each;
    }
    return best;
}

struct scale scale_of(const struct comparison *ends)
{
    return (struct scale){.relative = ends->base > 0 && ends->head > 0,
                          .direction = ends->delta < 0 ? -1 : 1,
                          .base = fabs(ends->base)};
}

static double size_of_change(const struct scale *scale, double change, double base)
{
    return scale->relative ? log1p(fmax(change, -0.999999)) : change * fabs(base);
}

struct estimate scale_size(const struct scale *scale, const struct comparison *comparison)
{
    const struct estimate nothing = {0, INFINITY};
    /* From a base of 0 there is no interval, but a verdict means that the change is sure. */
    if (comparison->base == 0 && !scale->relative && comparison->verdict != VERDICT_INCONCLUSIVE)
        return (struct estimate){scale->direction * comparison->delta, 0};
    if (!isfinite(comparison->low))
        return nothing;
    double width = size_of_change(scale, comparison->high, comparison->base) -
                   size_of_change(scale, comparison->low, comparison->base);
    return (struct estimate){scale->direction *
                                 size_of_change(scale, comparison->change, comparison->base),
                             width / 4}; /* a 95% interval is about four standard errors wide */
}

double scale_from_threshold(const struct scale *scale, double threshold)
{
    return scale->direction * size_of_change(scale, scale->direction * threshold, scale->base);
}

double scale_to_change(const struct scale *scale, double size)
{
    size *= scale->direction;
    return scale->relative ? expm1(size) : scale->base > 0 ? size / scale->base : NAN;
}

double scale_to_threshold(const struct scale *scale, double size)
{
    return scale->base > 0 ? fabs(scale_to_change(scale, size)) : 0;
}

#include "harness/judge/caveat_checks.h"

#include "core/base/text.h"
#include "stats/shape.h"

static const double TOLERANCE = 0.05;

static void caveats_check_shape(struct benchmark *benchmark, const struct metric *metric)
{
    struct shape shape = shape_of(metric->samples, metric->sample_count, TOLERANCE);
    if (shape.outliers)
        caveats_add(&benchmark->caveats, CAVEAT_OUTLIERS,
                    "%zu of %zu runs are outliers in %s; the median is safer than the mean, and "
                    "--warmup helps if the first runs were slow",
                    shape.outliers, metric->sample_count, metric->name);
    if (shape.drifts)
        caveats_add(&benchmark->caveats, CAVEAT_DRIFT,
                    "%s drifted by %+.0f%% over the runs; look for heat, load, or state that "
                    "builds up (--warmup and `prepare` may help)",
                    metric->name, 100 * shape.drift);
    if (shape.two_clusters)
        caveats_add(&benchmark->caveats, CAVEAT_TWO_CLUSTERS,
                    "%s falls into two clusters, near %.3g and %.3g %s; if some runs skip work, "
                    "reset their state with `prepare`",
                    metric->name, shape.low_cluster, shape.high_cluster, metric->unit);
}

void caveats_check_samples(struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric->mode != ROUND_SOLO)
            continue;
        if (string_equal(metric->name, METRIC_WALL_TIME) ||
            string_equal(metric->meter, METER_REGEX))
            caveats_check_shape(benchmark, metric);
        if (metric->status == METRIC_MISSING || metric->status == METRIC_NOT_COUNTED)
            caveats_add(&benchmark->caveats, CAVEAT_NOT_MEASURED, "%s has no value: %s",
                        metric->name, metric->reason);
    }
}

void caveats_check_unsettled(struct benchmark *benchmark, const struct comparisons *comparisons)
{
    bool changed = false;
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        changed |= comparison->gated && (comparison->verdict == VERDICT_REGRESSION ||
                                         comparison->verdict == VERDICT_IMPROVEMENT);
    if (!changed)
        caveats_remove(&benchmark->caveats, CAVEAT_DATA_DIFFERS);
    AUTO(text) names = {0};
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (comparison->gated && !comparison->decides)
            text_append_item(&names, ", ", comparison->metric);
    if (names.length)
        caveats_add(&benchmark->caveats, CAVEAT_UNSETTLED,
                    "estimated within the threshold, but not settled: %s", text_string(&names));
}

#include "harness/report/result/bencher.h"

#include "core/history/series.h"
#include "harness/report/render/json.h"

/* Bencher's own measure of time, which is in nanoseconds. */
#define LATENCY "latency"

static const struct benchmark *usable(const struct run *run, const char *name, size_t hint)
{
    const struct benchmark *benchmark = run_benchmark(run, name, hint);
    if (!benchmark || caveats_has(&benchmark->caveats, CAVEAT_THROTTLED))
        return NULL;
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric->mode == ROUND_SOLO && metric_has_samples(metric))
            return benchmark;
    return NULL;
}

static struct point combined_point(const struct runs *runs, const struct benchmark *latest,
                                   const struct metric *series, size_t hint)
{
    AUTO_FREE struct point *points = alloc_zeroed(runs->count, sizeof *points);
    size_t count = 0;
    FOR_EACH (run, runs->items, runs->count) {
        const struct benchmark *benchmark = usable(run, latest->name, hint);
        if (!benchmark || !string_equal(benchmark->definition, latest->definition))
            continue;
        const struct metric *metric = benchmark_metric(benchmark, series->name, ROUND_SOLO);
        if (metric_has_samples(metric) && metric_same_series(metric, series))
            points[count++] = point_of(metric);
    }
    return point_of_sittings(points, count);
}

static void put_benchmark(struct json_writer *json, const struct runs *runs,
                          const struct benchmark *latest, size_t hint)
{
    const char *timing = benchmark_metric(latest, LATENCY, ROUND_SOLO) ? LATENCY : METRIC_WALL_TIME;
    json_open(json, latest->name, '{');
    FOR_EACH (metric, latest->metrics, latest->metric_count) {
        if (metric->mode != ROUND_SOLO || !metric_has_samples(metric))
            continue;
        struct point point = combined_point(runs, latest, metric, hint);
        bool is_latency =
            string_equal(metric->name, timing) && string_equal(metric->unit, UNIT_SECONDS);
        double scale = is_latency ? 1e9 : 1;
        json_open(json, is_latency ? LATENCY : metric->name, '{');
        json_put_number(json, "value", point.value * scale);
        if (point.samples > point.sittings) {
            json_put_number(json, "lower_value", point.low * scale);
            json_put_number(json, "upper_value", point.high * scale);
        }
        json_close(json, '}');
    }
    json_close(json, '}');
}

static bool is_latest(const struct runs *runs, const struct run *run, size_t index)
{
    const char *name = run->benchmarks[index].name;
    for (const struct run *later = run + 1; later < runs->items + runs->count; later++)
        if (usable(later, name, index))
            return false;
    return usable(run, name, index) != NULL;
}

size_t bencher_write(const struct runs *runs, struct text *out)
{
    struct json_writer json = {.out = out, .layout = JSON_LINE_AN_ITEM};
    size_t written = 0;
    json_open(&json, NULL, '{');
    FOR_EACH (run, runs->items, runs->count) {
        for (size_t i = 0; i < run->benchmark_count; i++) {
            if (is_latest(runs, run, i)) {
                put_benchmark(&json, runs, &run->benchmarks[i], i);
                written++;
            }
        }
    }
    json_close(&json, '}');
    return written;
}

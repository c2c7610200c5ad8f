#include "harness/judge/service_gate.h"

#include "core/run/service_metrics.h"

static const struct {
    const char *metric;
    struct gate gate;
} gates[] = {
    {METRIC_SERVICE_CPU_TIME, {.on = true, .primary = true, .fraction = 0.01}},
    {METRIC_SERVICE_MAX_RSS, {.on = true, .fraction = 0.05, .least_delta = 1 << 20}},
    {METRIC_THROUGHPUT, {.on = true, .fraction = 0.10}},
    {METRIC_FAILED_REQUESTS, {.on = true, .fraction = 0.10, .least_delta = 0.01}},
    {METRIC_LATENCY_MEAN, {.fraction = 0.10}},
    {METRIC_LATENCY_P50, {.on = true, .fraction = 0.20}},
    {METRIC_LATENCY_P90, {.fraction = 0.20}},
    {METRIC_LATENCY_P99, {.on = true, .fraction = 0.30}},
};

/* One step in the last digit that a generator prints is no change. */
static double latency_step_s(const struct metric *metric)
{
    if (string_equal(metric->scope, "ab") && !string_equal(metric->name, METRIC_LATENCY_MEAN))
        return 1e-3;
    return string_equal(metric->scope, "hey") ? 1e-4 : 0;
}

void service_gate_adjust(const struct metric *metric, struct gate *gate)
{
    if (string_starts_with(string_or_empty(metric->scope), SCOPE_GENERATOR))
        gate->on = gate->primary = false;
    bool is_load = string_equal(metric->meter, METER_LOAD);
    if (!is_load && !string_equal(metric->meter, METER_SERVICE))
        return;
    FOR_EACH (row, gates, COUNT_OF(gates))
        if (string_equal(row->metric, metric->name))
            *gate = row->gate;
    if (is_load && string_equal(metric->unit, UNIT_SECONDS))
        gate->least_delta = latency_step_s(metric);
    /* That says nothing. Where it is left out for that reason, the verdict stays open. */
    if (string_equal(metric->scope, SCOPE_FIXED_DURATION) && metric->status == METRIC_OK)
        gate->on = gate->primary = false;
}

bool service_gate_may_be_noise(const struct metric *metric, const struct comparison *comparison)
{
    if (!string_equal(metric->meter, METER_LOAD))
        return false;
    /* From a base of 0 there is no change, but only a difference. */
    if (comparison->base == 0)
        return comparison->delta <= 2 * latency_step_s(metric);
    return (metric->higher_is_better ? -1 : 1) * comparison->change <= 2 * comparison->threshold;
}

static double solo_median(const struct benchmark *benchmark, const char *name)
{
    const struct metric *metric = benchmark_metric(benchmark, name, ROUND_SOLO);
    return metric_has_samples(metric) ? median_of(metric->samples, metric->sample_count) : 0;
}

double service_parallelism(const struct benchmark *benchmark)
{
    double cpu_s = solo_median(benchmark, METRIC_SERVICE_CPU_TIME);
    return string_equal(benchmark_service_cpu_time(benchmark)->scope, SCOPE_PER_REQUEST)
               ? cpu_s * solo_median(benchmark, METRIC_THROUGHPUT)
               : cpu_s / solo_median(benchmark, METRIC_WALL_TIME);
}

#include "harness/report/result/perf_ratios.h"

#include <math.h>
#include <string.h>

#include "stats/summary.h"

static const struct ratio {
    const char *metric;
    const char *per;
    double scale;
    const char *label;
    int decimals;
    double doubtful; /* from here up; 0: never */
    double bad;
} ratios[] = {
    {"task-clock", METRIC_WALL_TIME, 1, "CPUs utilized", 3, 0, 0},
    {"cpu-clock", METRIC_WALL_TIME, 1, "CPUs utilized", 3, 0, 0},
    {"cycles", METRIC_CPU_TIME, 1e-9, "GHz", 3, 0, 0},
    {"instructions", "cycles", 1, "insn per cycle", 2, 0, 0},
    {"branch-misses", "branches", 100, "of all branches", 2, 5, 10},
    {"cache-misses", "cache-references", 100, "of all cache refs", 2, 10, 20},
    {"stalled-cycles-frontend", "cycles", 100, "frontend cycles idle", 2, 30, 50},
    {"stalled-cycles-backend", "cycles", 100, "backend cycles idle", 2, 50, 75},
    {"L1-dcache-load-misses", "L1-dcache-loads", 100, "of all L1-dcache accesses", 2, 10, 20},
    {"L1-icache-load-misses", "L1-icache-loads", 100, "of all L1-icache accesses", 2, 10, 20},
    {"LLC-load-misses", "LLC-loads", 100, "of all LL-cache accesses", 2, 10, 20},
    {"dTLB-load-misses", "dTLB-loads", 100, "of all dTLB cache accesses", 2, 10, 20},
    {"iTLB-load-misses", "iTLB-loads", 100, "of all iTLB cache accesses", 2, 10, 20},
};

static double mean_of(const struct metric *metric)
{
    return metric_has_samples(metric) ? summary_of(metric->samples, metric->sample_count).mean
                                      : NAN;
}

/* A count is divided by one with the same modifiers, or by a time. */
static double divisor(const struct benchmark *benchmark, const struct metric *metric,
                      const struct ratio *ratio)
{
    AUTO_FREE char *name = alloc_format("%s%s", ratio->per, metric->name + strlen(ratio->metric));
    const struct metric *found = benchmark_metric(benchmark, ratio->per, ROUND_SOLO);
    if (!found || !string_equal(found->unit, UNIT_SECONDS))
        found = benchmark_metric(benchmark, name, ROUND_SOLO);
    return mean_of(found);
}

static struct derived rate_of(const struct benchmark *benchmark, const struct metric *metric)
{
    static const char *const labels[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    double rate =
        mean_of(metric) / mean_of(benchmark_metric(benchmark, METRIC_CPU_TIME, ROUND_SOLO));
    size_t step = 0;
    for (; rate >= 1000 && step + 1 < COUNT_OF(labels); step++)
        rate /= 1000;
    bool known = isfinite(rate) && string_equal(metric->unit, UNIT_COUNT);
    return (struct derived){.value = known ? rate : NAN, .label = labels[step], .decimals = 3};
}

struct derived derived_of(const struct benchmark *benchmark, const struct metric *metric)
{
    FOR_EACH (ratio, ratios, COUNT_OF(ratios)) {
        if (!metric_name_is(metric->name, ratio->metric))
            continue;
        double value = ratio->scale * mean_of(metric) / divisor(benchmark, metric, ratio);
        if (!isfinite(value))
            break;
        struct derived derived = {value, ratio->label, ratio->decimals, ratio->scale == 100,
                                  TONE_PLAIN};
        if (ratio->doubtful > 0 && value >= ratio->doubtful)
            derived.tone = value >= ratio->bad ? TONE_BAD : TONE_DOUBTFUL;
        return derived;
    }
    return rate_of(benchmark, metric);
}

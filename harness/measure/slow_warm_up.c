#include "harness/measure/slow_warm_up.h"

#include "harness/judge/slow_rounds.h"
#include "harness/measure/meters.h"

/* More than this is the work of filling caches, or of being traced. */
static const double MOST_EXTRA_WORK = 1.15;
static const double MOST_TIME_ASLEEP = 0.05;

/* No meter was attached, so it has only what the kernel accounts for every process. */
static bool needs_only_rusage(const struct runner *runner)
{
    const struct benchmark_config *config = runner->config;
    FOR_EACH (threshold, config->thresholds.items, config->thresholds.count)
        if (!threshold->off && !metric_is_builtin(threshold->metric) &&
            !string_equal(threshold->metric, THRESHOLD_PRIMARY))
            return false;
    return !config->runs && !config->metric_count && !config->events.count && !config->topdown &&
           !runner->service && !config->harness;
}

static bool qualifies(const struct runner *runner)
{
    const struct child_usage *usage = &runner->outcome.report.usage;
    double cpu_ns = (double)(usage->user_ns + usage->sys_ns);
    return runner->config && !runner->record->failure && needs_only_rusage(runner) &&
           runner->spec.follow_tree && cpu_ns >= SLOW_RUN_S * 1e9 &&
           cpu_ns + (double)usage->queue_ns >= (1 - MOST_TIME_ASLEEP) * (double)usage->wall_ns;
}

double slow_warm_up_record(struct runner *runners, size_t count)
{
    FOR_EACH (runner, runners, count)
        if (!qualifies(runner))
            return 0;
    double seconds = 0;
    FOR_EACH (runner, runners, count) {
        AUTO(readings) readings = {0};
        struct meter *meter = rusage_meter.open(&(struct meter_request){.compared = true});
        meter->ops->collect(meter, 0, &runner->outcome, &readings);
        FOR_EACH (reading, readings.items, readings.count)
            benchmark_record(runner->record, reading, ROUND_SOLO);
        meter->ops->close(meter);
        seconds += (double)runner->outcome.report.usage.wall_ns / 1e9;
    }
    return seconds;
}

bool slow_warm_up_stands(const struct benchmark_side *sides, size_t count)
{
    FOR_EACH (side, sides, count) {
        const struct metric *solo = benchmark_metric(side->record, METRIC_CPU_TIME, ROUND_SOLO);
        const struct metric *shared = benchmark_metric(side->record, METRIC_CPU_TIME, ROUND_TANDEM);
        if (metric_has_samples(solo) && metric_has_samples(shared) &&
            (shared->sample_count > 2 || solo->samples[0] > MOST_EXTRA_WORK * shared->samples[0]))
            return false;
    }
    return true;
}

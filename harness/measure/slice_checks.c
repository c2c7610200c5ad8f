#include "harness/measure/slice_checks.h"

#include <math.h>

#include "core/run/service_metrics.h"
#include "harness/judge/slow_rounds.h"

/* Cold caches cost less than this. A program that runs until a deadline loses half of its work. */
static const double MOST_WORK_RATIO = 1.45;
static const double LEAST_DISTORTION_S = 0.02;
enum { SOLO_ROUNDS_TO_SHOW_WAITS = 8 };

char *slices_check_fit(const struct runner *runners, size_t count)
{
    FOR_EACH (runner, runners, count) {
        if (!runner->config || runner->record->failure)
            continue;
        const struct metric *cpu = benchmark_metric(runner->record, METRIC_CPU_TIME, ROUND_SOLO);
        /* A service is never stopped, but has work only while its generator runs. */
        if (!cpu || (*cpu->scope && !runner->service))
            return alloc_string("its harness reads a clock, which time slices would upset");
        if (runner->outcome.report.left_group)
            return alloc_string("some of its processes leave its process group, and so cannot be "
                                "stopped for time slices");
    }
    return NULL;
}

char *slices_check_waits(const struct runner *runners, size_t count)
{
    FOR_EACH (runner, runners, count)
        if (runner->outcome.waited_long)
            return alloc_format("in time slices it waited for over %d s with no thread running",
                                LONGEST_SLICED_WAIT_S);
    return NULL;
}

char *slices_check_work(const struct benchmark_side *sides, size_t count)
{
    FOR_EACH (side, sides, count) {
        const char *name =
            benchmark_service_cpu_time(side->record) ? METRIC_SERVICE_CPU_TIME : METRIC_CPU_TIME;
        const struct metric *solo = benchmark_metric(side->record, name, ROUND_SOLO);
        const struct metric *sliced = benchmark_metric(side->record, name, ROUND_TANDEM);
        if (!metric_has_samples(solo) || !metric_has_samples(sliced))
            continue;
        struct summary alone = summary_of(solo->samples, solo->sample_count);
        struct summary together = summary_of(sliced->samples, sliced->sample_count);
        /* The median of two does not resist an outlier. */
        double typical_s = together.count > 2
                               ? together.median
                               : fmin(fmax(alone.median, together.min), together.max);
        double nearest_s = fmin(fmax(typical_s, alone.min), alone.max);
        if ((fabs(typical_s - nearest_s) > LEAST_DISTORTION_S ||
             string_equal(solo->scope, SCOPE_PER_REQUEST)) &&
            fmax(typical_s, nearest_s) > MOST_WORK_RATIO * fmin(typical_s, nearest_s))
            return alloc_format("in tandem it uses %.1f times the CPU time that it does "
                                "alone, so it spins or works to a deadline",
                                typical_s / alone.median);
    }
    return NULL;
}

bool slices_may_hide_waits(const struct benchmark_side *sides, size_t count)
{
    const double suspicious_excess = 0.15;
    FOR_EACH (head, sides + 1, count - 1) {
        struct summary change[ROUND_MODE_COUNT];
        for (enum round_mode mode = 0; mode < ROUND_MODE_COUNT; mode++)
            change[mode] =
                judge_log_ratios(benchmark_metric(head->record, METRIC_WALL_TIME, mode),
                                 benchmark_metric(sides->record, METRIC_WALL_TIME, mode));
        if (change[ROUND_SOLO].count < SOLO_ROUNDS_TO_SHOW_WAITS &&
            change[ROUND_SOLO].median - change[ROUND_TANDEM].median > suspicious_excess)
            return true;
    }
    return false;
}

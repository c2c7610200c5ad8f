#include "harness/measure/tandem_choice.h"

#include <math.h>

#include "core/run/service_metrics.h"
#include "harness/judge/paired.h"
#include "harness/judge/service_gate.h"

char *tandem_check_sharing(const struct runner *runners, size_t count)
{
    const char *blind_spot = NULL;
    FOR_EACH (runner, runners, count) {
        if (!runner->config || runner->record->failure)
            continue;
        blind_spot = runner->footprint.blind_spot ? runner->footprint.blind_spot : blind_spot;
        FOR_EACH (earlier, runners, runner - runners) {
            const char *shared = footprint_conflict(&earlier->footprint, &runner->footprint);
            if (shared && !earlier->record->failure)
                return alloc_format("the sides would collide on %s; for tandem, give each its own "
                                    "(each has a private $TMPDIR)",
                                    shared);
        }
    }
    return blind_spot ? alloc_format("there is no telling whether the sides would collide, because "
                                     "%s; if two copies can run at once, use --mode tandem",
                                     blind_spot)
                      : NULL;
}

char *tandem_check_memory(const struct benchmark_side *sides, size_t count,
                          int64_t available_memory)
{
    double needed = 0;
    FOR_EACH (side, sides, count) {
        bool serves = benchmark_service_cpu_time(side->record);
        const struct metric *memory = benchmark_metric(
            side->record, serves ? METRIC_SERVICE_MAX_RSS : METRIC_MAX_RSS, ROUND_SOLO);
        needed +=
            metric_has_samples(memory) ? summary_of(memory->samples, memory->sample_count).max : 0;
    }
    if (available_memory >= 0 && needed > 0.7 * (double)available_memory)
        return alloc_format("%s copies need %.0f MiB of memory, and %.0f MiB is free",
                            count > 2 ? "its" : "two", needed / (1 << 20),
                            (double)available_memory / (1 << 20));
    return NULL;
}

char *tandem_check_threads(const struct benchmark_side *sides, size_t count)
{
    double threads = 0;
    FOR_EACH (side, sides, count)
        threads = fmax(threads, benchmark_service_cpu_time(side->record)
                                    ? service_parallelism(side->record)
                                    : judge_parallelism(side->record));
    return threads > MOST_SERIAL_PARALLELISM
               ? alloc_format("it runs in parallel (%.1f threads at once)", threads)
               : NULL;
}

#include "harness/measure/tandem.h"

#include "harness/judge/paired.h"

char *tandem_objection_to_sharing(const struct footprint *base, const struct footprint *head)
{
    const char *blind_spot = head->blind_spot ? head->blind_spot : base->blind_spot;
    const char *shared = footprint_conflict(base, head);
    if (shared)
        return alloc_format("the sides would collide on %s; for tandem, give each its own (each "
                            "has a private $TMPDIR)",
                            shared);
    if (blind_spot)
        return alloc_format("there is no telling whether the sides would collide, because %s; if "
                            "two copies can run at once, use --mode tandem",
                            blind_spot);
    return NULL;
}

static double peak_memory(const struct benchmark *benchmark)
{
    const struct metric *memory = benchmark_metric(benchmark, METRIC_MAX_RSS, ROUND_SOLO);
    return metric_has_samples(memory) ? summary_of(memory->samples, memory->sample_count).max : 0;
}

char *tandem_objection_to_load(const struct benchmark *base, const struct benchmark *head,
                               int64_t available_memory)
{
    double threads = judge_parallelism(base);
    if (judge_parallelism(head) > threads)
        threads = judge_parallelism(head);
    if (threads > MOST_SERIAL_PARALLELISM)
        return alloc_format(
            "it runs in parallel (%.1f threads at once), which one CPU would change", threads);
    double needed = peak_memory(base) + peak_memory(head);
    if (available_memory >= 0 && needed > 0.7 * (double)available_memory)
        return alloc_format("two copies need %.0f MiB of memory, and %.0f MiB is free",
                            needed / (1 << 20), (double)available_memory / (1 << 20));
    return NULL;
}

#include "harness/measure/tandem.h"

#include <string.h>

#include "adapters/os/tracer.h"
#include "harness/judge/paired.h"

static bool trace_side(struct lane *lane, struct footprint *footprint, const struct ticker *ticker,
                       struct error *err)
{
    AUTO(mishap) mishap = {0};
    struct tracer *tracer = tracer_open(NULL);
    struct child_filter *filter = tracer_filter(tracer);
    bool ran =
        !filter || lane_run(lane, &(struct run_setting){.filter = filter}, ticker, &mishap, err);
    tracer_finish(tracer, footprint);
    tracer_close(tracer);
    if (!ran || (filter && !mishap.message))
        return ran;
    footprint_mark_blind(footprint, "it fails when it is traced");
    mishap_release(&mishap);
    if (!lane_run(lane, &(struct run_setting){0}, ticker, &mishap, err))
        return false;
    if (mishap.message)
        benchmark_fail(lane->record, mishap.status, mishap.message);
    return true;
}

bool tandem_trace_warmup(struct lane *lanes, const struct ticker *ticker, char **objection,
                         struct error *err)
{
    AUTO(footprint) base = {0};
    AUTO(footprint) head = {0};
    if (!trace_side(&lanes[0], &base, ticker, err) || !trace_side(&lanes[1], &head, ticker, err))
        return false;
    const char *blind_spot = head.blind_spot ? head.blind_spot : base.blind_spot;
    const char *shared = footprint_conflict(&base, &head);
    if (shared)
        *objection = alloc_format("the sides would collide on %s; for tandem, give each its own "
                                  "(each has a private $TMPDIR)",
                                  shared);
    else if (blind_spot)
        *objection = alloc_format("there is no telling whether the sides would collide, because "
                                  "%s; if two copies can run at once, use --mode tandem",
                                  blind_spot);
    return true;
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

/* Times, peak memory, faults and switches, as the kernel accounts them for every process. */
#include <stdlib.h>

#include "adapters/meter/meter.h"

struct rusage_meter {
    struct meter meter;
    bool queue_time; /* the tree's wait for a CPU, which comparisons need */
};

static void adjust(struct meter *meter, struct child_spec *spec)
{
    spec->follow_tree = ((struct rusage_meter *)meter)->queue_time;
}

static struct reading reading_of(const char *name, const char *unit, int64_t amount,
                                 bool tandem_safe)
{
    return (struct reading){.name = name,
                            .unit = unit,
                            .meter = METER_RUSAGE,
                            .tandem_safe = tandem_safe,
                            .value = (double)amount};
}

static struct reading seconds_of(const char *name, int64_t nanoseconds, bool tandem_safe)
{
    struct reading reading = reading_of(name, UNIT_SECONDS, nanoseconds, tandem_safe);
    /* The kernel splits CPU time by ticks, so a part can shrink by the set-up that is taken off. */
    reading.value = nanoseconds > 0 ? reading.value / 1e9 : 0;
    return reading;
}

static struct reading unless_unknown(struct reading reading, bool known)
{
    if (!known) {
        reading.status = METRIC_UNSUPPORTED;
        reading.reason = "this kernel does not report it";
    }
    return reading;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass;
    const struct child_usage *usage = &outcome->report.usage;
    readings_add(readings, seconds_of(METRIC_WALL_TIME, usage->wall_ns, outcome->sliced));
    readings_add(readings, seconds_of(METRIC_CPU_TIME, usage->user_ns + usage->sys_ns, true));
    readings_add(readings, seconds_of(METRIC_USER_TIME, usage->user_ns, true));
    readings_add(readings, seconds_of(METRIC_SYS_TIME, usage->sys_ns, true));
    if (((struct rusage_meter *)meter)->queue_time)
        readings_add(readings, unless_unknown(seconds_of(METRIC_QUEUE_TIME, usage->queue_ns, false),
                                              usage->queue_ns >= 0));
    readings_add(readings,
                 unless_unknown(reading_of(METRIC_MAX_RSS, UNIT_BYTES, usage->max_rss_bytes, true),
                                usage->max_rss_bytes > 0));
    readings_add(readings, reading_of(METRIC_PAGE_FAULTS, UNIT_COUNT, usage->page_faults, true));
    readings_add(readings,
                 reading_of(METRIC_CONTEXT_SWITCHES, UNIT_COUNT, usage->context_switches, false));
}

static void close_meter(struct meter *meter)
{
    free(meter);
}

static struct meter *open_meter(const struct meter_request *request)
{
    static const struct meter_ops ops = {
        .adjust = adjust, .collect = collect, .close = close_meter};
    struct rusage_meter *rusage = alloc_zeroed(1, sizeof *rusage);
    *rusage = (struct rusage_meter){{&ops, 1}, request->compared};
    return &rusage->meter;
}

const struct meter_kind rusage_meter = {.open = open_meter};
const struct meter_kind auto_meter = {.open = open_meter, .with_counters = true};

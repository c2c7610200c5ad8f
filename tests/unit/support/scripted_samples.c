#include "tests/unit/support/scripted_samples.h"

#include "core/base/text.h"
#include "tests/unit/support/unit.h"

struct benchmark scripted_benchmark(void)
{
    return (struct benchmark){.name = alloc_string("work"),
                              .definition = alloc_string("first"),
                              .stop = STOP_FIXED,
                              .seconds = 10};
}

static struct reading reading_named(const char *name)
{
    struct reading reading = {.name = name, .unit = UNIT_COUNT, .meter = METER_PERF};
    for (const char *const *builtin = metric_builtin_names; *builtin; builtin++)
        if (string_equal(name, *builtin))
            reading.meter = METER_RUSAGE;
    if (string_ends_with(name, "_time"))
        reading.unit = UNIT_SECONDS;
    if ((reading.exact = string_equal(name, "size")))
        reading.meter = METER_FILE_SIZE;
    if ((reading.higher_is_better = string_equal(name, "rate")))
        reading.meter = METER_REGEX;
    return reading;
}

struct metric *script_samples(struct benchmark *benchmark, const char *name, enum round_mode mode,
                              const double *values, size_t count)
{
    struct reading reading = reading_named(name);
    FOR_EACH (value, values, count) {
        reading.value = *value;
        benchmark_record(benchmark, &reading, mode);
    }
    return benchmark_metric(benchmark, name, mode);
}

struct metric *script_swing(struct benchmark *benchmark, const char *name, enum round_mode mode,
                            size_t count, double centre, double swing)
{
    static const double pattern[] = {0, 0.5, -0.5, 1, -1, 0.25, -0.25, 0.75, -0.75, 0};
    for (size_t i = 0; i < count; i++)
        script_samples(benchmark, name, mode,
                       VALUES(centre * (1 + swing * pattern[i % COUNT_OF(pattern)])));
    return benchmark_metric(benchmark, name, mode);
}

void script_absence(struct benchmark *benchmark, const char *name, enum metric_status status,
                    const char *reason)
{
    struct reading reading = reading_named(name);
    reading.status = status;
    reading.reason = reason;
    benchmark_record(benchmark, &reading, ROUND_SOLO);
}

const struct comparison *comparison_for(const struct result *result, const char *metric)
{
    const struct comparison *comparison = comparisons_find(&result->comparisons, metric);
    if (!comparison)
        fail_msg("there is no comparison for %s", metric);
    return comparison;
}

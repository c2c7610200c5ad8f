/* BenchmarkDotNet's JSON, brief or full. Its statistics are in nanoseconds an operation. */
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

/* Old versions have no FullName. */
static char *name_of(const json_t *benchmark)
{
    static const char *const parts[] = {"Namespace", "Type", "Method"};
    const char *parameters = string_or_empty(loose_json_text(benchmark, "Parameters"));
    if (loose_json_text(benchmark, "FullName"))
        return alloc_string(loose_json_text(benchmark, "FullName"));
    struct text name = {0};
    FOR_EACH (part, parts, COUNT_OF(parts))
        text_append_item(&name, ".", string_or_empty(loose_json_text(benchmark, *part)));
    if (*parameters)
        text_printf(&name, "(%s)", parameters);
    return text_take(&name);
}

static bool read_memory(const struct reported *result, const json_t *memory, struct error *err)
{
    static const char *const generations[][2] = {{"Gen0Collections", "gen0_collections"},
                                                 {"Gen1Collections", "gen1_collections"},
                                                 {"Gen2Collections", "gen2_collections"}};
    double operations = json_number_value(json_object_get(memory, "TotalOperations"));
    if (operations <= 0)
        return true;
    struct reported_metric metric = {"allocated_bytes", UNIT_BYTES, DIRECTION_LOWER};
    if (!reported_add_json(result, metric, json_object_get(memory, "BytesAllocatedPerOperation"),
                           err))
        return false;
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        metric = (struct reported_metric){generations[i][1], UNIT_COUNT "/op", DIRECTION_LOWER};
        double count;
        if (!loose_json_number(json_object_get(memory, generations[i][0]), generations[i][0],
                               &count, err) ||
            !reported_add(result, metric, count / operations, err))
            return false;
    }
    return true;
}

static bool read_benchmark(const json_t *benchmark, size_t position, struct import_table *table,
                           struct error *err)
{
    AUTO_FREE char *name = name_of(benchmark);
    struct reported result = {table, name, position};
    const json_t *statistics = json_object_get(benchmark, "Statistics");
    if (!json_is_object(statistics))
        return reported_fail(&result, "BenchmarkDotNet has no statistics for it", err);
    const json_t *median = json_object_get(statistics, "Median");
    return reported_add_samples(&result, reported_cost(UNIT_NANOSECONDS),
                                json_object_get(statistics, "OriginalValues"),
                                median ? median : json_object_get(statistics, "Mean"), err) &&
           read_memory(&result, json_object_get(benchmark, "Memory"), err);
}

static bool read_json(json_t *root, struct import_table *table, struct error *err)
{
    const json_t *benchmarks = json_object_get(root, "Benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        if (!read_benchmark(json_array_get(benchmarks, i), i, table, err))
            return error_prefix(err, "benchmark %zu", i + 1);
    return true;
}

static bool recognises(json_t *root)
{
    return json_is_array(json_object_get(root, "Benchmarks"));
}

const struct results_reader benchmarkdotnet_reader = {
    "BenchmarkDotNet", .recognises_json = recognises, .read_json = read_json};

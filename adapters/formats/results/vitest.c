/* `vitest bench --outputJson`, and the JSON reporter that came before it. Times are milliseconds.
 * The mean stands in for samples: one call is timed at a time, so a median is a few clock ticks. */
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

static bool read_group(const char *group, const json_t *benchmarks, struct repeats *repeats,
                       struct import_table *table, struct error *err)
{
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        const char *own = loose_json_text(benchmark, "name");
        if (!own)
            return error_set(err, "benchmark %zu of '%.200s' has no name", i + 1, group);
        AUTO_FREE char *name = alloc_format("%s%s%s", group, *group ? " > " : "", own);
        struct reported result = {table, name, repeats_add(repeats, TUPLE(name))};
        const json_t *latency = json_object_get(benchmark, "latency");
        const json_t *times = latency ? latency : benchmark;
        const json_t *mean = json_object_get(times, "mean");
        if (!(mean && !json_object_get(benchmark, "error")
                  ? reported_add_samples(&result, reported_cost("ms"),
                                         json_object_get(times, "samples"), mean, err)
                  : reported_fail(&result, "Vitest has no times for it, as when it throws", err)))
            return false;
    }
    return true;
}

static bool read_json(json_t *root, struct import_table *table, struct error *err)
{
    AUTO(repeats) repeats = {0};
    const json_t *files = json_object_get(root, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *groups = json_object_get(json_array_get(files, i), "groups");
        for (size_t j = 0; j < json_array_size(groups); j++) {
            const json_t *group = json_array_get(groups, j);
            if (!read_group(string_or_empty(loose_json_text(group, "fullName")),
                            json_object_get(group, "benchmarks"), &repeats, table, err))
                return false;
        }
    }
    json_t *suites = json_object_get(root, "testResults");
    const char *suite;
    json_t *benchmarks;
    json_object_foreach (suites, suite, benchmarks)
        if (!read_group(suite, benchmarks, &repeats, table, err))
            return false;
    return true;
}

static bool recognises(json_t *root)
{
    return json_object_get(json_array_get(json_object_get(root, "files"), 0), "groups") ||
           json_is_object(json_object_get(root, "testResults"));
}

const struct results_reader vitest_reader = {"Vitest", .recognises_json = recognises,
                                             .read_json = read_json};

/* Bencher Metric Format. Its bounds mean a different thing for each harness, and are left out. */
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"

/* The format has no units, but Bencher's built-in measures do. */
static const struct {
    const char *slug;
    const char *name;
    const char *unit;
    enum direction direction;
} measures[] = {
    {"latency", "Latency", UNIT_NANOSECONDS, DIRECTION_LOWER},
    {"throughput", "Throughput", "ops/s", DIRECTION_HIGHER},
    {"file-size", "File Size", UNIT_BYTES, DIRECTION_LOWER},
    {"build-time", "Build Time", UNIT_SECONDS, DIRECTION_LOWER},
};

static bool read_measure(struct import_entry entry, const char *name, const json_t *measure,
                         struct import_table *table, struct error *err)
{
    entry.metric = name;
    FOR_EACH (known, measures, COUNT_OF(measures)) {
        if (!strcasecmp(name, known->slug) || !strcasecmp(name, known->name)) {
            entry.metric = known->slug;
            entry.unit = known->unit;
            entry.direction = known->direction;
        }
    }
    const json_t *member = json_object_get(measure, "value");
    double value;
    return (member || error_set(err, "it should be as {\"value\": 12.5}")) &&
           loose_json_number(member, "its value", &value, err) &&
           import_table_add(table, NULL, &entry, value, err);
}

static bool read_measures(const char *benchmark, json_t *all, struct import_table *table,
                          struct error *err)
{
    if (!json_is_object(all))
        return error_set(err, "%.200s should hold measures, as in {\"latency\": {\"value\": 12.5}}",
                         benchmark);
    AUTO_FREE char *position = alloc_format("%zu", table->row_count);
    struct import_entry entry = {benchmark, .result = position, .variant = "",
                                 .record = table->row_count + 1};
    const char *name;
    json_t *measure;
    json_object_foreach (all, name, measure) {
        if (!read_measure(entry, name, measure, table, err))
            return error_prefix(err, "%.80s of %.200s", name, benchmark);
    }
    return true;
}

/* In the later form a benchmark is a list, with an item for each set of parameters. */
static bool read_variant(const char *benchmark, const json_t *variant, struct import_table *table,
                         struct error *err)
{
    const json_t *parameters = json_object_get(variant, "parameters");
    AUTO_FREE char *spelled =
        json_object_size(parameters)
            ? json_dumps(parameters, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(15))
            : NULL;
    AUTO_FREE char *name =
        spelled ? alloc_format("%s %s", benchmark, spelled) : alloc_string(benchmark);
    return read_measures(name, json_object_get(variant, "measures"), table, err);
}

static bool read_benchmarks(json_t *root, struct import_table *table, struct error *err)
{
    const char *name;
    json_t *benchmark;
    json_object_foreach (root, name, benchmark) {
        if (!json_is_array(benchmark) && !read_measures(name, benchmark, table, err))
            return false;
        for (size_t i = 0; i < json_array_size(benchmark); i++)
            if (!read_variant(name, json_array_get(benchmark, i), table, err))
                return false;
    }
    return true;
}

static bool recognises(json_t *root)
{
    const char *name;
    json_t *benchmark;
    json_object_foreach (root, name, benchmark) {
        if (json_object_get(json_array_get(benchmark, 0), "measures") ||
            json_object_get(json_object_iter_value(json_object_iter(benchmark)), "value"))
            return true;
    }
    return false;
}

const struct results_reader bencher_reader = {
    "Bencher Metric Format", .recognises_json = recognises, .read_json = read_benchmarks};

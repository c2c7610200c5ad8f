#include "adapters/formats/results/google_benchmark.h"

#include <math.h>
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"

enum worth { WORTH_NOTHING, WORTH_MEAN, WORTH_MEDIAN, WORTH_UNNAMED_AGGREGATE, WORTH_REPETITION };

/* Old files mark an aggregate by its suffix alone. Its sibling tells it from a name such as
 * BM_mean. */
static const struct {
    const char *suffix;
    const char *sibling;
} aggregates[] = {
    {"_mean", "_stddev"}, {"_median", "_stddev"}, {"_stddev", "_mean"},
    {"_cv", "_stddev"},   {"_BigO", "_RMS"},      {"_RMS", "_BigO"},
};

/* The numbers of a row that are neither its times nor the user's counters. */
static const char *const bookkeeping[] = {
    "family_index", "per_family_instance_index",
    "repetitions",  "repetition_index",
    "threads",      "iterations",
    "real_time",    "cpu_time",
};

static const char *text_or_empty(const json_t *row, const char *key)
{
    return string_or_empty(loose_json_text(row, key));
}

static enum worth worth_of_aggregate(const char *name)
{
    if (string_equal(name, "median"))
        return WORTH_MEDIAN;
    return string_equal(name, "mean") ? WORTH_MEAN : WORTH_NOTHING;
}

static enum worth classify(const json_t *row, struct intern_table *row_names, char **benchmark)
{
    const char *name = text_or_empty(row, "name");
    const char *run_name = loose_json_text(row, "run_name");
    const char *type = loose_json_text(row, "run_type");
    const char *aggregate = loose_json_text(row, "aggregate_name");
    *benchmark = alloc_string(run_name ? run_name : name);
    if (aggregate || string_equal(type, "iteration"))
        return aggregate ? worth_of_aggregate(aggregate) : WORTH_REPETITION;
    FOR_EACH (known, aggregates, COUNT_OF(aggregates)) {
        if (!string_ends_with(name, known->suffix))
            continue;
        int stem = (int)(strlen(name) - strlen(known->suffix));
        AUTO_FREE char *sibling = alloc_format("%.*s%s", stem, name, known->sibling);
        if (!type && intern_find(row_names, TUPLE(sibling)) == NO_TUPLE)
            continue;
        alloc_replace(benchmark, alloc_substring(name, (size_t)stem));
        return worth_of_aggregate(known->suffix + 1);
    }
    return type ? WORTH_UNNAMED_AGGREGATE : WORTH_REPETITION;
}

/* Two registrations may have one name. */
static char *describe_instance(const json_t *row)
{
    return alloc_format("%.0f %.0f %.0f", json_number_value(json_object_get(row, "family_index")),
                        json_number_value(json_object_get(row, "per_family_instance_index")),
                        json_number_value(json_object_get(row, "threads")));
}

void google_benchmark_name_samples(const json_t *rows, struct string_list *names,
                                   struct string_list *notes)
{
    size_t count = json_array_size(rows);
    AUTO(intern_table) row_names = {0};
    for (size_t i = 0; i < count; i++)
        intern_add(&row_names, TUPLE(text_or_empty(json_array_get(rows, i), "name")));
    AUTO(intern_table) benchmarks = {0};
    AUTO_FREE size_t *numbers = alloc_zeroed(count, sizeof *numbers);
    AUTO_FREE enum worth *worths = alloc_zeroed(count, sizeof *worths);
    AUTO_FREE enum worth *best = alloc_zeroed(count, sizeof *best);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *benchmark = NULL;
        worths[i] = classify(json_array_get(rows, i), &row_names, &benchmark);
        AUTO_FREE char *instance = describe_instance(json_array_get(rows, i));
        numbers[i] = intern_add(&benchmarks, TUPLE(benchmark, instance));
        if (worths[i] > best[numbers[i]])
            best[numbers[i]] = worths[i];
    }
    for (size_t i = 0; i < count; i++) {
        bool sample = worths[i] != WORTH_NOTHING && worths[i] == best[numbers[i]];
        string_list_add(names, sample ? benchmarks.items[numbers[i]].bytes : "");
        if (best[numbers[i]] == WORTH_NOTHING)
            string_list_printf(notes,
                               "'%.200s' is no repetition, median or mean, and is "
                               "left out",
                               text_or_empty(json_array_get(rows, i), "name"));
    }
}

static bool add_member(const json_t *row, const char *key, const struct import_entry *entry,
                       struct import_table *table, struct error *err)
{
    double value;
    return loose_json_number(json_object_get(row, key), key, &value, err) &&
           import_table_add(table, NULL, entry, value, err);
}

static bool add_counters(json_t *row, const struct import_entry *common, struct import_table *table,
                         struct error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach (row, key, value) {
        if (!(json_is_number(value) || json_is_null(value)) ||
            name_index(bookkeeping, COUNT_OF(bookkeeping), key) >= 0)
            continue;
        struct import_entry entry = *common;
        entry.metric = key;
        if (string_equal(key, "bytes_per_second") || string_equal(key, "items_per_second")) {
            entry.unit = key[0] == 'b' ? "bytes/s" : "items/s";
            entry.direction = DIRECTION_HIGHER;
        }
        if (!add_member(row, key, &entry, table, err))
            return false;
    }
    return true;
}

static bool read_row(json_t *row, const struct import_entry *common, struct import_table *table,
                     struct error *err)
{
    const char *written = loose_json_text(row, "time_unit");
    struct import_entry entry = *common;
    entry.metric = METRIC_WALL_TIME;
    entry.unit = written ? written : UNIT_NANOSECONDS;
    entry.direction = DIRECTION_LOWER;
    AUTO(unit) unit = unit_of(entry.unit);
    if (!string_equal(unit.name, UNIT_SECONDS))
        return error_set(err, "time_unit should be ns, us, ms or s, but is '%.40s'", entry.unit);
    /* A row that failed or was skipped still has times, which mean nothing. */
    if (json_is_true(json_object_get(row, "error_occurred"))) {
        entry.outcome = BENCHMARK_FAILED;
        entry.reason = loose_json_text(row, "error_message");
        return import_table_add(table, NULL, &entry, NAN, err);
    }
    bool skipped = json_is_true(json_object_get(row, "skipped"));
    AUTO_FREE char *why = alloc_format("skipped: %s", text_or_empty(row, "skip_message"));
    entry.status = skipped ? METRIC_UNSUPPORTED : METRIC_OK;
    entry.reason = skipped ? why : NULL;
    if (!add_member(row, "real_time", &entry, table, err))
        return false;
    entry.metric = METRIC_CPU_TIME;
    return add_member(row, "cpu_time", &entry, table, err) &&
           (skipped || add_counters(row, common, table, err));
}

/* A repetition or an aggregate that comes again is another result's, as where files were merged. */
static char *identify(const json_t *row, const char *benchmark, struct repeats *repeats)
{
    AUTO_FREE char *instance = describe_instance(row);
    AUTO_FREE char *index = json_dumps(json_object_get(row, "repetition_index"), JSON_ENCODE_ANY);
    const char *aggregate = loose_json_text(row, "aggregate_name");
    size_t nth =
        index || aggregate ? repeats_add(repeats, TUPLE(benchmark, instance, index, aggregate)) : 1;
    return alloc_format("%s %zu", instance, nth);
}

static bool read_rows(json_t *root, struct import_table *table, struct error *err)
{
    const json_t *rows = json_object_get(root, "benchmarks");
    AUTO(string_list) names = {0};
    const json_t *context = json_object_get(root, "context");
    google_benchmark_name_samples(rows, &names, &table->notes);
    AUTO(repeats) repeats = {0};
    for (size_t i = 0; i < names.count; i++) {
        json_t *row = json_array_get(rows, i);
        if (!*text_or_empty(row, "name"))
            return error_set(err, "benchmark %zu has no name", i + 1);
        AUTO_FREE char *result = identify(row, names.items[i], &repeats);
        struct import_entry entry = {names.items[i], .result = result,
                                     .variant = text_or_empty(context, "executable"),
                                     .record = i + 1};
        if (*names.items[i] && !read_row(row, &entry, table, err))
            return error_prefix(err, "%.200s", names.items[i]);
    }
    if (string_equal(loose_json_text(context, "library_build_type"), "debug"))
        string_list_add(&table->notes, "Google Benchmark's library was a debug build, which may "
                                       "add to its times");
    return true;
}

static bool recognises(json_t *root)
{
    const json_t *rows = json_object_get(root, "benchmarks");
    return json_is_array(rows) && (json_object_get(root, "context") ||
                                   json_object_get(json_array_get(rows, 0), "real_time"));
}

const struct results_reader google_benchmark_reader = {
    "Google Benchmark", .recognises_json = recognises, .read_json = read_rows};

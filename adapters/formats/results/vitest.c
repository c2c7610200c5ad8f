/* Vitest's three forms of JSON: the early reporter's, --outputJson up to version 4, and the tests'
 * reporter from version 5. Times are milliseconds. The mean stands in for samples: one call is
 * timed at a time, so a median is a few clock ticks. */
#include <stdlib.h>
#include <string.h>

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
        if (json_is_true(json_object_get(benchmark, "fromStore")))
            continue; /* an earlier run's, shown for comparison */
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

static bool has_failed(const json_t *test)
{
    return string_equal(loose_json_text(test, "status"), "failed");
}

static bool read_test(const char *file, const json_t *test, struct repeats *repeats,
                      struct import_table *table, struct error *err)
{
    AUTO(text) name = {0};
    text_append(&name, file);
    const json_t *suites = json_object_get(test, "ancestorTitles");
    for (size_t i = 0; i < json_array_size(suites); i++)
        text_append_item(&name, " > ",
                         string_or_empty(json_string_value(json_array_get(suites, i))));
    text_append_item(&name, " > ", string_or_empty(loose_json_text(test, "title")));
    const json_t *groups = json_object_get(test, "benchmarks");
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (!read_group(text_string(&name), json_object_get(json_array_get(groups, i), "tasks"),
                        repeats, table, err))
            return false;
    return !has_failed(test) || reported_fail(&(struct reported){table, text_string(&name), 0},
                                              "Vitest says that the test failed", err);
}

struct test_file {
    const char *path;
    const json_t *json;
};

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct test_file *)a)->path, ((const struct test_file *)b)->path);
}

/* A path is absolute, and so differs between checkouts: only its last part joins a name. Files come
 * in any order, and are sorted so that those of one name keep their numbers. */
static bool read_test_files(const json_t *list, struct repeats *repeats, struct import_table *table,
                            struct error *err)
{
    size_t count = json_array_size(list);
    AUTO_FREE struct test_file *files = alloc_zeroed(count + 1, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const json_t *file = json_array_get(list, i);
        files[i] = (struct test_file){string_or_empty(loose_json_text(file, "name")), file};
    }
    qsort(files, count, sizeof *files, by_path);
    FOR_EACH (file, files, count) {
        const json_t *tests = json_object_get(file->json, "assertionResults");
        bool explained = false;
        for (size_t i = 0; i < json_array_size(tests); i++) {
            explained |= has_failed(json_array_get(tests, i));
            if (!read_test(basename(file->path), json_array_get(tests, i), repeats, table, err))
                return false;
        }
        if (has_failed(file->json) && !explained &&
            !reported_fail(&(struct reported){table, basename(file->path), 0},
                           "Vitest says that the file failed", err))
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
    return read_test_files(suites, &repeats, table, err);
}

static bool recognises(json_t *root)
{
    const json_t *results = json_object_get(root, "testResults");
    return json_object_get(json_array_get(json_object_get(root, "files"), 0), "groups") ||
           json_is_object(results) ||
           json_object_get(json_array_get(results, 0), "assertionResults");
}

const struct results_reader vitest_reader = {"Vitest", .recognises_json = recognises,
                                             .read_json = read_json};

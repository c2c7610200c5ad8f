/* hyperfine --export-json. Its memory_usage_byte is a maximum over all earlier commands too, and
 * is left out. */
#include <math.h>
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"

/* A parameter that only --prepare or --setup uses still makes another benchmark. */
static char *name_of(const json_t *result, const char *command)
{
    json_t *parameters = json_object_get(result, "parameters");
    AUTO(text) unseen = {0};
    const char *key;
    json_t *value;
    json_object_foreach (parameters, key, value) {
        if (json_is_string(value) && !strstr(command, json_string_value(value))) {
            text_append_item(&unseen, ", ", key);
            text_printf(&unseen, "=%s", json_string_value(value));
        }
    }
    return unseen.length ? alloc_format("%s (%s)", command, unseen.data) : alloc_string(command);
}

/* With --ignore-failure, runs that failed are among the times. NULL if none did. */
static char *describe_failure(const json_t *result, int expected)
{
    const json_t *codes = json_object_get(result, "exit_codes");
    for (size_t i = 0; i < json_array_size(codes); i++) {
        double code;
        struct error no_number;
        if (!loose_json_number(json_array_get(codes, i), "", &code, &no_number) || isnan(code))
            return alloc_format("run %zu has no exit status, as when a signal ends it", i + 1);
        if (code != expected)
            return alloc_format("run %zu exited with status %g; if that is success, import it with "
                                "--expect-exit",
                                i + 1, code);
    }
    return NULL;
}

static bool add_time(struct import_table *table, struct import_entry entry, const char *metric,
                     double seconds, struct error *err)
{
    entry.metric = metric;
    return import_table_add(table, NULL, &entry, seconds, err);
}

static bool add_times(const json_t *result, const struct import_entry *entry,
                      struct import_table *table, struct error *err)
{
    const json_t *times = json_object_get(result, "times");
    size_t count = json_array_size(times);
    for (size_t i = 0; i < count || i == 0; i++) {
        const json_t *time = count ? json_array_get(times, i) : json_object_get(result, "mean");
        double seconds;
        if (!loose_json_number(time, "each time", &seconds, err) ||
            !add_time(table, *entry, METRIC_WALL_TIME, seconds, err))
            return false;
    }
    /* These are means, and so one sample each. */
    double user;
    double system;
    if (!loose_json_number(json_object_get(result, "user"), "user", &user, err) ||
        !loose_json_number(json_object_get(result, "system"), "system", &system, err))
        return false;
    return (isnan(user + system) || add_time(table, *entry, METRIC_CPU_TIME, user + system, err)) &&
           (isnan(user) || add_time(table, *entry, METRIC_USER_TIME, user, err)) &&
           (isnan(system) || add_time(table, *entry, METRIC_SYS_TIME, system, err));
}

static bool read_result(const json_t *result, size_t index, struct import_table *table,
                        struct error *err)
{
    const char *command = loose_json_text(result, "command");
    if (!command)
        return error_set(err, "it has no command");
    AUTO_FREE char *name = name_of(result, command);
    AUTO_FREE char *failure = describe_failure(result, table->options->expect_exit);
    AUTO_FREE char *position = alloc_format("%zu", index);
    AUTO_FREE char *parameters = json_dumps(json_object_get(result, "parameters"), JSON_SORT_KEYS);
    struct import_entry entry = {.benchmark = name,
                                 .result = position,
                                 .variant = string_or_empty(parameters),
                                 .command = command,
                                 .outcome = failure ? BENCHMARK_FAILED : BENCHMARK_OK,
                                 .reason = failure,
                                 .unit = UNIT_SECONDS,
                                 .direction = DIRECTION_LOWER};
    return failure ? import_table_add(table, NULL, &entry, NAN, err)
                   : add_times(result, &entry, table, err);
}

static bool read_results(json_t *root, struct import_table *table, struct error *err)
{
    const json_t *results = json_object_get(root, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!read_result(json_array_get(results, i), i, table, err))
            return error_prefix(err, "result %zu", i + 1);
    return true;
}

static bool recognises(json_t *root)
{
    const json_t *results = json_object_get(root, "results");
    const json_t *first = json_array_get(results, 0);
    return json_is_array(results) &&
           (!first || json_object_get(first, "command") || json_object_get(first, "times"));
}

const struct results_reader hyperfine_reader = {"hyperfine", .recognises_json = recognises,
                                                .read_json = read_results};

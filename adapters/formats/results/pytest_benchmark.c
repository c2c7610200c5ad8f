/* pytest-benchmark: --benchmark-json, what --benchmark-save keeps, and the table that it prints. */
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

#define HEADER "Name (time in "

static bool read_benchmark(const json_t *benchmark, size_t position, struct import_table *table,
                           struct error *err)
{
    const char *name = loose_json_text(benchmark, "fullname");
    struct reported result = {table, name ? name : loose_json_text(benchmark, "name"), position};
    if (json_is_true(json_object_get(benchmark, "has_error")))
        return reported_fail(&result, "pytest-benchmark says that it had an error", err);
    struct reported_metric metric = reported_cost(UNIT_SECONDS);
    const char *timer = loose_json_text(json_object_get(benchmark, "options"), "timer");
    if (string_ends_with(string_or_empty(timer), "process_time"))
        metric.name = METRIC_CPU_TIME;
    const json_t *stats = json_object_get(benchmark, "stats");
    const json_t *data = json_object_get(stats, "data");
    const json_t *median = json_object_get(stats, "median");
    /* The first rounds of a list that was shortened are the coldest. */
    if ((double)json_array_size(data) < json_number_value(json_object_get(stats, "rounds")))
        data = NULL;
    return reported_add_samples(&result, metric, data,
                                median ? median : json_object_get(stats, "mean"), err);
}

static bool read_json(json_t *root, struct import_table *table, struct error *err)
{
    const json_t *benchmarks = json_object_get(root, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        if (!read_benchmark(json_array_get(benchmarks, i), i, table, err))
            return error_prefix(err, "benchmark %zu", i + 1);
    return true;
}

static bool recognises_json(json_t *root)
{
    const json_t *benchmarks = json_object_get(root, "benchmarks");
    return json_is_array(benchmarks) && (json_object_get(root, "machine_info") ||
                                         json_object_get(json_array_get(benchmarks, 0), "stats"));
}

static bool is_header(const char *line)
{
    return string_starts_with(line, HEADER) && strchr(line, ')');
}

/* A number ends where its heading does, and two spaces end the name. */
static bool read_row(const struct lines *lines, size_t column, const char *unit,
                     struct import_table *table, struct error *err)
{
    const char *line = text_string(&lines->line);
    const char *end = printed_column(line, column);
    const char *start = memrchr(line, ' ', (size_t)(end - line));
    const char *gap = strstr(line, "  ");
    struct numeral numeral;
    double value;
    if (!gap || !start || !numeral_scan(start + 1, &numeral) || numeral.rest != end ||
        (!*end && lines->unended) || !numeral_value(&numeral, '.', &value))
        return lines_refuse(lines, "a name, and a number under each heading", err);
    AUTO_FREE char *name = printed_trimmed(line, gap);
    return reported_add(&(struct reported){table, name, lines->number}, reported_cost(unit), value,
                        err);
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    for (const char *line; (line = printed_next(&lines));) {
        if (!is_header(line))
            continue;
        const char *heading = strstr(line, " Median") ? " Median" : " Mean";
        if (!strstr(line, heading))
            return error_set(err, "its table has no median or mean; change --benchmark-columns");
        size_t column = (size_t)(strstr(line, heading) - line) + strlen(heading);
        AUTO_FREE char *unit = printed_trimmed(line + strlen(HEADER), strchr(line, ')'));
        for (int rules = 0; rules < 2 && (line = printed_next(&lines));) {
            if (string_starts_with(line, "---"))
                rules++;
            else if (*line && !read_row(&lines, column, unit, table, err))
                return false;
        }
    }
    return true;
}

static bool recognises_text(const struct text *content)
{
    return printed_any(content, HEADER, is_header);
}

const struct results_reader pytest_reader = {"pytest-benchmark", .recognises_json = recognises_json,
                                             .read_json = read_json};
const struct results_reader pytest_table_reader = {
    "pytest-benchmark's table", .recognises_text = recognises_text, .read_text = read_text};

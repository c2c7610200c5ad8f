/* JMH: -rf json, and the table that ends its output. */
#include <math.h>
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

#define MIDDLE_DOT "\u00b7" /* before a profiler's label, until 1.36 */
#define RUNNING "# Benchmark: "

/* One benchmark may be run in all of them. */
static const struct reported_metric *find_mode(const char *label)
{
    static const char *const labels[] = {"thrpt", "avgt", "sample", "ss"};
    static const struct reported_metric modes[] = {{METRIC_THROUGHPUT, NULL, DIRECTION_HIGHER},
                                                   {METRIC_WALL_TIME, NULL, DIRECTION_LOWER},
                                                   {"sample_time", NULL, DIRECTION_LOWER},
                                                   {"single_shot_time", NULL, DIRECTION_LOWER}};
    int index = name_index(labels, COUNT_OF(labels), string_or_empty(label));
    return index < 0 ? NULL : &modes[index];
}

/* A secondary result has a label. An iteration lasts a set time, so faster code allocates more a
 * second and collects more often: only what is per operation has a direction. */
static struct reported_metric metric_of(const struct reported_metric *mode, const char *label,
                                        const char *unit, struct text *name)
{
    if (!label)
        return (struct reported_metric){mode->name, unit, mode->direction};
    text_truncate(name, 0);
    text_printf(name, "%s:%s", mode->name,
                label + (string_starts_with(label, MIDDLE_DOT) ? strlen(MIDDLE_DOT) : 0));
    enum direction direction = string_ends_with(unit, "/op")      ? DIRECTION_LOWER
                               : string_starts_with(unit, "ops/") ? DIRECTION_HIGHER
                                                                  : DIRECTION_UNKNOWN;
    return (struct reported_metric){name->data, unit, direction};
}

/* In the mode `sample`, an iteration is a list of times with their counts. */
static double histogram_mean(const json_t *bins)
{
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < json_array_size(bins); i++) {
        double weight = json_number_value(json_array_get(json_array_get(bins, i), 1));
        sum += weight * json_number_value(json_array_get(json_array_get(bins, i), 0));
        count += weight;
    }
    return count > 0 ? sum / count : NAN;
}

static bool read_score(const struct reported *result, const struct reported_metric *mode,
                       const char *label, const json_t *score, struct error *err)
{
    const char *unit = loose_json_text(score, "scoreUnit");
    if (!unit)
        return error_set(err, "a metric has no scoreUnit");
    AUTO(text) name = {0};
    struct reported_metric metric = metric_of(mode, label, unit, &name);
    const json_t *histograms = json_object_get(score, "rawDataHistogram");
    /* A score with a plain unit, such as gc.count, may be the sum of its iterations. */
    const json_t *forks = histograms                    ? histograms
                          : !label || strchr(unit, '/') ? json_object_get(score, "rawData")
                                                        : NULL;
    bool any = false;
    for (size_t i = 0; i < json_array_size(forks); i++) {
        const json_t *iterations = json_array_get(forks, i);
        for (size_t j = 0; j < json_array_size(iterations); j++, any = true) {
            const json_t *each = json_array_get(iterations, j);
            if (!(histograms ? reported_add(result, metric, histogram_mean(each), err)
                             : reported_add_json(result, metric, each, err)))
                return false;
        }
    }
    return any || reported_add_json(result, metric, json_object_get(score, "score"), err);
}

static bool read_benchmark(const json_t *benchmark, struct repeats *repeats,
                           struct import_table *table, struct error *err)
{
    const struct reported_metric *mode = find_mode(loose_json_text(benchmark, "mode"));
    if (!mode || !loose_json_text(benchmark, "benchmark"))
        return error_set(err, "it needs a name, and a mode: thrpt, avgt, sample or ss");
    AUTO(text) name = {0};
    text_append(&name, loose_json_text(benchmark, "benchmark"));
    json_t *members = json_object_get(benchmark, "params");
    const char *key;
    json_t *value;
    json_object_foreach (members, key, value) {
        text_printf(&name, "/%s=%s", key, string_or_empty(json_string_value(value)));
    }
    struct reported result = {table, text_string(&name),
                              repeats_add(repeats, TUPLE(name.data, mode->name))};
    if (!read_score(&result, mode, NULL, json_object_get(benchmark, "primaryMetric"), err))
        return false;
    members = json_object_get(benchmark, "secondaryMetrics");
    json_object_foreach (members, key, value)
        if (!read_score(&result, mode, key, value, err))
            return false;
    return true;
}

static bool read_json(json_t *root, struct import_table *table, struct error *err)
{
    AUTO(repeats) repeats = {0};
    for (size_t i = 0; i < json_array_size(root); i++)
        if (!read_benchmark(json_array_get(root, i), &repeats, table, err))
            return error_prefix(err, "benchmark %zu", i + 1);
    return true;
}

static bool recognises_json(json_t *root)
{
    return json_object_get(json_array_get(root, 0), "primaryMetric");
}

/* A build tool may put its own word before each line. */
static bool is_header(const char *line)
{
    return (line = strstr(line, "Benchmark ")) && (line = strstr(line, " Mode ")) &&
           (line = strstr(line, " Score ")) && string_ends_with(line, " Units");
}

/* Each cell but the name ends where its heading does. */
static const char *under(const char *line, const char *header, const char *heading_end)
{
    return printed_column(line, (size_t)(heading_end - header));
}

static char *word_under(const char *line, const char *header, const char *heading)
{
    const char *end = under(line, header, strstr(header, heading) + strlen(heading) - 1);
    const char *start = memrchr(line, ' ', (size_t)(end - line));
    return start && *end == ' ' ? printed_trimmed(start, end) : NULL;
}

static bool read_row(const char *line, const char *header, const struct reported_metric *mode,
                     struct repeats *repeats, struct import_table *table, struct error *err)
{
    const char *start = under(line, header, strstr(header, "Benchmark "));
    const char *end = strchrnul(start, ' ');
    const char *colon = memchr(start, ':', (size_t)(end - start));
    AUTO_FREE char *label = colon ? printed_trimmed(colon + 1, end) : NULL;
    AUTO(text) name = {0};
    text_append_bytes(&name, start, (size_t)((colon ? colon : end) - start));
    for (const char *open = header, *close;
         (open = strstr(open, " (")) && (close = strchr(open, ')')); open = close) {
        const char *next = printed_column(line, (size_t)(close + 1 - header));
        AUTO_FREE char *value = printed_trimmed(end, next);
        if (!string_equal(value, "N/A"))
            text_printf(&name, "/%.*s=%s", (int)(close - open - 2), open + 2, value);
        end = next;
    }
    /* What is too small for the table is printed as a power of ten, and has no value. */
    AUTO_FREE char *score = word_under(line, header, " Score ");
    double value = NAN;
    const char *rest;
    if (!score || !numeral_read_ungrouped(score, &value, &rest) || *rest || !strpbrk(score, ".,"))
        value = NAN;
    AUTO(text) metric_name = {0};
    struct reported_metric metric = metric_of(mode, label, strrchr(line, ' ') + 1, &metric_name);
    struct reported result = {table, text_string(&name),
                              repeats_add(repeats, TUPLE(name.data, metric.name))};
    return reported_add(&result, metric, value, err);
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(repeats) repeats = {0};
    AUTO_FREE char *header = NULL;
    AUTO_FREE char *running = NULL;
    for (const char *line; (line = printed_next(&lines));) {
        AUTO_FREE char *label = header ? word_under(line, header, " Mode ") : NULL;
        const struct reported_metric *mode = header ? find_mode(label) : NULL;
        /* The last column is aligned too, so a shorter line is cut. */
        if (mode && !*printed_column(line, strlen(header) - 1))
            return lines_refuse(&lines, "a row that is as long as its header", err);
        if (mode && !read_row(line, header, mode, &repeats, table, err))
            return error_prefix(err, "line %zu", lines.number);
        if (!mode && (strstr(line, " thrpt ") || strstr(line, " avgt ")))
            import_table_note_unread(table, lines.number, NULL);
        if (is_header(line) && lines.line.length <= IMPORT_MOST_NAME_BYTES)
            alloc_replace(&header, alloc_string(line));
        if (strstr(line, RUNNING))
            alloc_replace(&running, alloc_string(strstr(line, RUNNING) + strlen(RUNNING)));
        if (running && (strstr(line, "<failure>") || strstr(line, "<forked VM failed")) &&
            !reported_fail(&(struct reported){table, running, 0}, "JMH says failure", err))
            return false;
    }
    return true;
}

static bool is_running(const char *line)
{
    return string_starts_with(line, "# Benchmark mode: ");
}

static bool recognises_text(const struct text *content)
{
    return printed_any(content, " Units", is_header) ||
           printed_any(content, "# Benchmark mode", is_running);
}

const struct results_reader jmh_reader = {"JMH", .recognises_json = recognises_json,
                                          .read_json = read_json};
const struct results_reader jmh_table_reader = {"JMH's table", .recognises_text = recognises_text,
                                                .read_text = read_text};

/* Rust's own `cargo bench`, as text or with --format json, and the harnesses that print as it does.
 * Its figure is a median. */
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

#define DOTS " ..."
#define FAILED "libtest says FAILED"

/* JSON calls it mib_per_second, but both forms print bytes per microsecond. */
static const struct reported_metric throughput = {METRIC_THROUGHPUT, "MB/s", DIRECTION_HIGHER};

/* bench:   1,234.50 ns/iter (+/- 56.70) = 830 MB/s */
static bool parse_figures(const char *text, struct amount *cost, struct amount *rate)
{
    if (!(text = printed_last(text, "bench:")) || !printed_take(&text, "bench:") ||
        !printed_take_amount(&text, true, cost) || !string_ends_with(cost->unit, "/iter") ||
        !printed_take(&text, "(+/-") || !(text = strchr(text, ')')))
        return false;
    *strrchr(cost->unit, '/') = '\0';
    *rate->unit = '\0';
    return !*++text || (printed_take(&text, "=") && printed_take_amount(&text, true, rate) &&
                        string_equal(rate->unit, throughput.unit) && !*text);
}

/* A benchmark's own output may come between its name and its outcome, so the name is awaited. */
static bool read_outcome(const struct lines *lines, const char *text, char **awaited,
                         struct import_table *table, struct error *err)
{
    struct reported result = {table, *awaited, lines->number};
    struct amount cost;
    struct amount rate = {0};
    bool ok = true;
    if (*awaited && parse_figures(text, &cost, &rate))
        ok = reported_add(&result, reported_cost(cost.unit), cost.value, err) &&
             (!*rate.unit || reported_add(&result, throughput, rate.value, err));
    else if (*awaited && printed_take(&text, "bench:"))
        return lines_refuse(lines, "as 'test NAME ... bench: 1,234 ns/iter (+/- 56)'", err);
    else if (*awaited && printed_take(&text, "FAILED"))
        ok = reported_fail(&result, FAILED, err);
    else if (strstr(text, "/iter (+/-"))
        import_table_note_unread(table, lines->number, *awaited);
    else if (!(printed_take(&text, "ok") || printed_take(&text, "ignored")) || !strchr(" ,", *text))
        return true;
    alloc_replace(awaited, NULL);
    return ok || error_prefix(err, "line %zu", lines->number);
}

/* A benchmark that aborts takes the rest with it, and may leave not even its name. */
static void note_unfinished(const struct text *content, struct import_table *table)
{
    AUTO(lines) lines = lines_of(content);
    long open = 0;
    for (const char *line; (line = printed_next(&lines));) {
        open += string_starts_with(line, "running ") &&
                (string_ends_with(line, " test") || string_ends_with(line, " tests"));
        open -= string_starts_with(line, "test result: ");
    }
    if (open > 0)
        string_list_add(&table->notes, "a run has no 'test result' line, so it crashed or the "
                                       "file is cut, and benchmarks may be missing");
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    note_unfinished(content, table);
    AUTO(lines) lines = lines_of(content);
    AUTO_FREE char *awaited = NULL;
    for (;;) {
        const char *line = printed_next(&lines);
        const char *dots = line && printed_take(&line, "test ") ? strstr(line, DOTS) : NULL;
        if (awaited && (dots || !line) &&
            !reported_fail(&(struct reported){table, awaited, 0}, REPORTED_NO_RESULT, err))
            return false;
        if (!line)
            return true;
        if (dots)
            alloc_replace(&awaited, printed_trimmed(line, dots));
        if (!read_outcome(&lines, dots ? dots + strlen(DOTS) : line, &awaited, table, err))
            return false;
    }
}

static bool is_result(const char *line)
{
    struct amount cost;
    struct amount rate = {0};
    return parse_figures(line, &cost, &rate);
}

static bool is_failure(const char *line)
{
    return printed_take(&line, "test ") && string_ends_with(line, DOTS " FAILED");
}

static bool recognises_text(const struct text *content)
{
    return printed_any(content, "/iter (+/-", is_result) ||
           printed_any(content, "FAILED", is_failure);
}

static bool is_event(const char *line)
{
    return printed_take(&line, "{") && printed_take(&line, "\"type\":") &&
           (printed_take(&line, "\"bench\"") || printed_take(&line, "\"test\""));
}

static bool read_event(const json_t *event, const struct reported *result, struct error *err)
{
    const json_t *rate = json_object_get(event, "mib_per_second");
    if (string_equal(loose_json_text(event, "type"), "bench"))
        return reported_add_json(result, reported_cost(UNIT_NANOSECONDS),
                                 json_object_get(event, "median"), err) &&
               (!rate || reported_add_json(result, throughput, rate, err));
    return !string_equal(loose_json_text(event, "event"), "failed") ||
           reported_fail(result, FAILED, err);
}

static bool read_events(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO_FREE char *awaited = NULL;
    for (const char *line; (line = printed_next(&lines));) {
        if (!is_event(line))
            continue;
        json_auto_t *event = loose_json_load_event(&lines, err);
        struct reported result = {table, loose_json_text(event, "name"), lines.number};
        if (!event)
            return false;
        if (!read_event(event, &result, err))
            return error_prefix(err, "line %zu", lines.number);
        bool started = string_equal(loose_json_text(event, "event"), "started");
        alloc_replace(&awaited, started ? alloc_string(result.name) : NULL);
    }
    return !awaited ||
           reported_fail(&(struct reported){table, awaited, 0}, REPORTED_NO_RESULT, err);
}

static bool recognises_events(const struct text *content)
{
    return printed_any(content, "\"type\":", is_event);
}

const struct results_reader libtest_reader = {"libtest", .recognises_text = recognises_text,
                                              .read_text = read_text};
const struct results_reader libtest_json_reader = {
    "libtest's JSON", .recognises_text = recognises_events, .read_text = read_events};

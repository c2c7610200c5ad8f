/* Criterion.rs: what it prints, cargo-criterion's messages, and the sample.json that it saves. */
#include <string.h>

#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

#define TIME "time:"
#define WARMING ": Warming up for "
#define COMPLETE "\"benchmark-complete\""

/* [low estimate high], to the end of the line. A change, in percent, is none. */
static bool parse_estimate(const char *text, const char *label, struct amount *estimate)
{
    struct amount bound;
    return text && printed_take(&text, label) && printed_take(&text, "[") &&
           printed_take_amount(&text, false, &bound) &&
           printed_take_amount(&text, false, estimate) &&
           printed_take_amount(&text, false, &bound) && string_equal(text, "]");
}

static bool is_result(const char *line)
{
    struct amount estimate;
    return parse_estimate(printed_last(line, TIME), TIME, &estimate);
}

/* The scale changes with the value, and the table knows only those of bytes. */
static bool add_throughput(const struct reported *result, struct amount rate, struct error *err)
{
    static const char prefixes[] = "KMG";
    const char *prefix = strchr(prefixes, *rate.unit);
    const char *base = rate.unit + (prefix != NULL);
    bool bits = string_equal(base, "b/s");
    struct reported_metric metric = {METRIC_THROUGHPUT, rate.unit, DIRECTION_UNKNOWN};
    if (bits || string_equal(base, "elem/s")) {
        metric.unit = bits ? "bits/s" : "elements/s";
        for (; prefix; prefix = prefix > prefixes ? prefix - 1 : NULL)
            rate.value *= 1000;
    }
    if (string_ends_with(metric.unit, "/s"))
        metric.direction = DIRECTION_HIGHER;
    return reported_add(result, metric, rate.value, err);
}

struct progress {
    char *previous; /* the last line with text: a long name has its own */
    char *awaited;  /* the benchmark that is warming up or being measured */
    char *name;     /* of the last result */
    size_t line;    /* its line */
};

static void progress_release(struct progress *progress)
{
    FREE_EACH(progress->previous, progress->awaited, progress->name);
}

static bool give_up(struct progress *progress, struct import_table *table, struct error *err)
{
    struct reported result = {table, progress->awaited, 0};
    return !progress->awaited || reported_fail(&result, REPORTED_NO_RESULT, err);
}

static bool read_line(struct progress *progress, const char *line, size_t number,
                      struct import_table *table, struct error *err)
{
    const char *time = printed_last(line, TIME);
    const char *warming = strstr(line, WARMING);
    struct amount amount;
    if (parse_estimate(time, TIME, &amount)) {
        alloc_replace(&progress->name, printed_skip_blanks(line) < time
                                           ? printed_trimmed(line, time)
                                           : alloc_string(progress->previous));
        alloc_replace(&progress->awaited, NULL);
        progress->line = number;
        return reported_add(&(struct reported){table, progress->name, number},
                            reported_cost(amount.unit), amount.value, err);
    }
    if (progress->name && number == progress->line + 1 && parse_estimate(line, "thrpt:", &amount))
        return add_throughput(&(struct reported){table, progress->name, progress->line}, amount,
                              err);
    if (warming && printed_take(&line, "Benchmarking")) {
        bool ok = give_up(progress, table, err);
        alloc_replace(&progress->awaited, printed_trimmed(line, warming));
        return ok;
    }
    if (string_starts_with(line, "error: bench failed") && !progress->awaited)
        string_list_printf(&table->notes,
                           "line %zu says that cargo bench failed, so benchmarks may be missing",
                           number);
    if ((strstr(line, TIME "   [") || strstr(line, "thrpt:  [")) && !strchr(line, '%'))
        import_table_note_unread(table, number, NULL);
    return true;
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(progress) progress = {0};
    for (const char *line; (line = printed_next(&lines));) {
        if (!read_line(&progress, line, lines.number, table, err))
            return error_prefix(err, "line %zu", lines.number);
        if (*line)
            alloc_replace(&progress.previous, alloc_string(printed_skip_blanks(line)));
    }
    return give_up(&progress, table, err);
}

static bool is_warming_up(const char *line)
{
    return string_starts_with(line, "Benchmarking ");
}

static bool recognises_text(const struct text *content)
{
    return printed_any(content, TIME, is_result) || printed_any(content, WARMING, is_warming_up);
}

/* Each sample is the total of several iterations. `work` is what one does, or NULL. */
static bool add_samples(const struct reported *result, const json_t *totals, const json_t *counts,
                        const char *unit, const json_t *work, struct error *err)
{
    if (!unit || !json_array_size(totals) || json_array_size(totals) != json_array_size(counts))
        return error_set(err, "it needs a unit, and a number of iterations for each sample");
    AUTO_FREE char *rate =
        alloc_format("%s/%s", string_or_empty(loose_json_text(work, "unit")), unit);
    struct reported_metric throughput = {METRIC_THROUGHPUT, rate, DIRECTION_HIGHER};
    for (size_t i = 0; i < json_array_size(totals); i++) {
        double total;
        double count;
        double each;
        if (!loose_json_number(json_array_get(totals, i), "each sample", &total, err) ||
            !loose_json_number(json_array_get(counts, i), "each count", &count, err) ||
            !loose_json_number(json_object_get(work, "per_iteration"), "throughput", &each, err) ||
            !reported_add(result, reported_cost(unit), total / count, err) ||
            (work && !reported_add(result, throughput, each * count / total, err)))
            return false;
    }
    return true;
}

static bool is_message(const char *line)
{
    return printed_take(&line, "{") && printed_take(&line, "\"reason\":") &&
           printed_take(&line, COMPLETE);
}

static bool read_messages(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    for (const char *line; (line = printed_next(&lines));) {
        if (!is_message(line))
            continue;
        json_auto_t *message = loose_json_load_event(&lines, err);
        struct reported result = {table, loose_json_text(message, "id"), lines.number};
        if (!message)
            return false;
        if (!add_samples(&result, json_object_get(message, "measured_values"),
                         json_object_get(message, "iteration_count"),
                         loose_json_text(message, "unit"),
                         json_array_get(json_object_get(message, "throughput"), 0), err))
            return error_prefix(err, "line %zu", lines.number);
    }
    return true;
}

static bool recognises_messages(const struct text *content)
{
    return printed_any(content, COMPLETE, is_message);
}

/* The name is only in the path: criterion/NAME/BASELINE/sample.json. */
static bool read_saved(json_t *root, struct import_table *table, struct error *err)
{
    const char *path = string_or_empty(table->options->path);
    for (const char *next; (next = strstr(path, "criterion/"));)
        path = next + strlen("criterion/");
    const char *file = strrchr(path, '/');
    const char *baseline = file ? memrchr(path, '/', (size_t)(file - path)) : NULL;
    AUTO_FREE char *name =
        baseline ? printed_trimmed(path, baseline) : alloc_string(table->options->fallback_name);
    return add_samples(&(struct reported){table, name, 0}, json_object_get(root, "times"),
                       json_object_get(root, "iters"), UNIT_NANOSECONDS, NULL, err);
}

static bool recognises_saved(json_t *root)
{
    return json_object_get(root, "iters") && json_object_get(root, "times");
}

const struct results_reader criterion_reader = {"criterion", .recognises_text = recognises_text,
                                                .read_text = read_text};
const struct results_reader criterion_messages_reader = {
    "cargo-criterion's JSON", .recognises_text = recognises_messages, .read_text = read_messages};
const struct results_reader criterion_sample_reader = {
    "criterion's sample.json", .recognises_json = recognises_saved, .read_json = read_saved};

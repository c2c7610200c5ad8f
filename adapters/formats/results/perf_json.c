/* `perf stat -j`: an object a line. Where the decimal mark is a comma, it is not JSON. */
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/perf_counts.h"
#include "adapters/formats/results/reader.h"

#define VALUE_KEY "counter-value"

static const char *const place_keys[] = {"interval", "cpu",     "core", "cache", "die",
                                         "socket",   "cluster", "node", "thread"};

/* The command's own output, if it lacks a line end, stands before the object. */
static bool is_count(const char *line)
{
    return strchr(line, '{') && strstr(line, "\"" VALUE_KEY "\"");
}

static bool read_value(const json_t *member, struct perf_count *count)
{
    const char *text = json_string_value(member);
    count->value = json_number_value(member);
    if (!text)
        return json_is_number(member);
    count->status = perf_status_of(text);
    return count->status != METRIC_OK ||
           (numeral_read_ungrouped(text, &count->value, &text) && !*text);
}

static bool read_line(const struct lines *lines, struct perf_counts *counts, struct error *err)
{
    /* Some versions leave the object open where the event has no derived metric. */
    AUTO(text) line = {0};
    text_append(&line, strchr(lines->line.data, '{'));
    if (!lines->unended && string_ends_with(line.data, ","))
        line.data[line.length - 1] = '}';
    json_auto_t *object = loose_json_load_line(line.data);
    const char *event = loose_json_text(object, "event");
    const char *unit = loose_json_text(object, "unit");
    const char *cgroup = loose_json_text(object, "cgroup");
    struct perf_count count = {.unit = unit ? unit : ""};
    if (!event || !read_value(json_object_get(object, VALUE_KEY), &count))
        return lines_refuse(lines, "an object with an event and its " VALUE_KEY, err);
    AUTO(text) place = {0};
    FOR_EACH (key, place_keys, COUNT_OF(place_keys)) {
        const json_t *member = json_object_get(object, *key);
        if (json_is_string(member))
            text_printf(&place, "%s %s ", *key, json_string_value(member));
        else if (member)
            text_printf(&place, "%s %.9f ", *key, json_number_value(member));
    }
    AUTO_FREE char *name =
        cgroup && *cgroup ? alloc_format("%s %s", event, cgroup) : alloc_string(event);
    count.event = name;
    count.place = text_string(&place);
    count.running_percent = json_number_value(json_object_get(object, "pcnt-running"));
    return perf_counts_add(counts, &count, err) || error_prefix(err, "line %zu", lines->number);
}

static bool read_lines(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    AUTO(perf_counts) counts = {.table = table};
    for (const char *line; (line = lines_next(&lines));) {
        if (string_starts_with(line, PERF_STARTED) && !perf_counts_start_run(&counts, err))
            return false;
        bool cut = lines.unended && *line == '{' && !string_ends_with(line, "}");
        if ((is_count(line) || cut) && !read_line(&lines, &counts, err))
            return false;
    }
    return perf_counts_flush(&counts, err);
}

static bool recognises(const struct text *content)
{
    if (!strstr(text_string(content), VALUE_KEY))
        return false;
    AUTO(lines) lines = lines_of(content);
    for (const char *line; (line = lines_next(&lines));)
        if (is_count(line) && strstr(line, "\"event\""))
            return true;
    return false;
}

const struct results_reader perf_json_reader = {"perf stat -j", .recognises_text = recognises,
                                                .read_text = read_lines};

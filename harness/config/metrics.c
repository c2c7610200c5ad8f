#include "harness/config/metrics.h"

#include <pcre2.h>
#include <string.h>

#include "core/base/suggestion.h"
#include "core/run/metric.h"
#include "harness/config/config.h"
#include "harness/config/keys.h"
#include "harness/config/lifetime.h"
#include "harness/config/scalar.h"

enum { NEAR_MISS_EDITS = 2 };

/* perf stat's default set, which a benchmark has without asking. */
static const char *const default_counters[] = {
    "task-clock",        "context-switches", "cpu-migrations", "page-faults", "cycles",
    METRIC_INSTRUCTIONS, "branches",         "branch-misses",  NULL,
};

static const char *const source_keys[] = {
    [CUSTOM_FILE_SIZE] = "file_size", [CUSTOM_REGEX] = "regex", [CUSTOM_CALLS] = "calls"};

static bool is_listed(const char *name, const char *const *names)
{
    while (*names && !metric_name_is(name, *names))
        names++;
    return *names != NULL;
}

static bool is_built_in(const char *name)
{
    return is_listed(name, metric_builtin_names) || is_listed(name, default_counters);
}

bool read_regex(const struct reader *reader, const struct node *value, void *field)
{
    char *pattern = reader_text(reader, value, "a pattern in single quotes");
    alloc_replace(field, pattern);
    uint32_t groups = 0;
    pcre2_code *compiled = pattern ? reader_regex(reader, value, pattern, &groups) : NULL;
    if (!compiled)
        return false;
    pcre2_code_free(compiled);
    return groups > 0 || reader_fail(reader, value,
                                     "the pattern has no capture group; put the number in "
                                     "parentheses, as in 'took ([0-9.]+)'");
}

static struct custom_metric *fresh_metric(struct benchmark_config *benchmark, const char *name)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (string_equal(metric->name, name)) {
            custom_metric_release(metric);
            return metric;
        }
    }
    return ARRAY_PUSH(benchmark->metrics, benchmark->metric_count);
}

static bool read_metric(const struct reader *reader, const struct member *entry,
                        struct benchmark_config *benchmark)
{
    const char *name = entry->key->text;
    const struct node *map = entry->value;
    if (!scalar_is_label(name))
        return reader_expected(reader, entry->key, "a metric's name");
    if (is_built_in(name))
        return reader_fail(reader, entry->key, "%s is a built-in metric; give yours another name",
                           QUOTED(name));
    if (map->kind != NODE_MAP)
        return reader_expected(reader, map, "{file_size: PATH} or {regex: PATTERN}");
    struct custom_metric *metric = fresh_metric(benchmark, name);
    metric->name = alloc_string(name);
    size_t source_count = 0;
    for (size_t source = 0; source < COUNT_OF(source_keys); source++) {
        if (node_find(map, source_keys[source])) {
            metric->source = (enum custom_source)source;
            source_count++;
        }
    }
    if (!keys_check(map, LEVEL_METRIC, reader->err) ||
        !keys_read(reader, map, LEVEL_METRIC, metric))
        return false;
    if (!metric->pattern || source_count > 1)
        return reader_fail(reader, entry->key,
                           "%s needs exactly one of 'file_size: PATH', 'regex: PATTERN' and "
                           "'calls: FUNCTION'",
                           QUOTED(name));
    return true;
}

bool read_metrics(const struct reader *reader, const struct node *value, void *field)
{
    if (!reader_expect_names(reader, value,
                             "names with their sources, as in {size: {file_size: a.out}}"))
        return false;
    FOR_EACH (entry, value->entries, value->count)
        if (!read_metric(reader, entry, field))
            return false;
    return true;
}

static bool read_threshold(const struct reader *reader, const char *metric,
                           const struct node *value, struct thresholds *thresholds)
{
    const char *text = value->kind == NODE_SCALAR ? value->text : "";
    bool in_file = value->position.path != NULL;
    bool off = scalar_is_off(text);
    double fraction = 0;
    if (off || scalar_percent(text, in_file, &fraction)) {
        thresholds_set(thresholds, metric, fraction, off);
        return true;
    }
    if (scalar_percent(text, false, &fraction))
        return reader_fail(reader, value,
                           "%s could be a percentage or a fraction; write it with a percent sign, "
                           "as in %g%%",
                           QUOTED(text), fraction * (fraction < 0.001 ? 1e4 : 100));
    return reader_expected(reader, value, "a percentage such as 2%, or 'off'");
}

bool read_thresholds(const struct reader *reader, const struct node *value, void *field)
{
    if (value->kind == NODE_SCALAR && !node_is_null(value))
        return read_threshold(reader, THRESHOLD_PRIMARY, value, field);
    if (!reader_expect_names(reader, value, "metrics with percentages, as in {cpu_time: 1%}"))
        return false;
    FOR_EACH (entry, value->entries, value->count) {
        if (!scalar_is_label(entry->key->text))
            return reader_expected(reader, entry->key, "a metric's name");
        if (node_is_null(entry->value))
            return reader_fail(reader, entry->key,
                               "%s has no value; write 'METRIC: 2%%', with a space after the colon",
                               QUOTED(entry->key->text));
        if (!read_threshold(reader, entry->key->text, entry->value, field))
            return false;
    }
    return true;
}

static const char *nearly_named(const char *name, const struct string_list *custom)
{
    struct suggestion suggestion = {.typed = name};
    for (const char *const *builtin = metric_builtin_names; *builtin; builtin++)
        suggestion_offer(&suggestion, *builtin);
    suggestion_offer(&suggestion, METRIC_INSTRUCTIONS);
    FOR_EACH (metric, custom->items, custom->count)
        suggestion_offer(&suggestion, *metric);
    return suggestion.distance <= NEAR_MISS_EDITS ? suggestion.best : NULL;
}

bool thresholds_check_names(const struct node *thresholds, const struct string_list *custom,
                            const struct string_list *known, struct error *err)
{
    if (!thresholds)
        return true;
    FOR_EACH (entry, thresholds->entries, thresholds->count) {
        const char *name = entry->key->text;
        if (is_built_in(name) || string_list_find_sorted(known, name))
            continue;
        const char *meant = nearly_named(name, custom);
        if (meant)
            return error_at(err, entry->key->position,
                            "thresholds: no metric is named %s; did you mean %s?", QUOTED(name),
                            QUOTED(meant));
    }
    return true;
}

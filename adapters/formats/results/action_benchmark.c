/* github-action-benchmark: the custom JSON that it takes, and the data.js that it keeps. A
 * `range` is free text, and is left out; so are the authors' names and addresses. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "adapters/formats/results/google_benchmark.h"
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/reader.h"

#define PLAIN_METRIC "value"

/* One list of benches. */
struct batch {
    const struct import_origin *origin; /* or NULL */
    const char *tool;
    struct intern_table names;
    struct string_list first_units; /* one for each name */
    char *echo;                     /* the name of a bench that only repeats the one before */
    struct repeats repeats;
    char *previous;      /* the name of the bench before */
    size_t name_changes; /* how often the name has changed */
};

static void batch_release(struct batch *batch)
{
    intern_table_release(&batch->names);
    string_list_release(&batch->first_units);
    free(batch->echo);
    repeats_release(&batch->repeats);
    free(batch->previous);
}

static enum direction direction_of_tool(const char *tool)
{
    if (string_equal(tool, "customBiggerIsBetter"))
        return DIRECTION_HIGHER;
    return string_equal(tool, "customSmallerIsBetter") ? DIRECTION_LOWER : DIRECTION_UNKNOWN;
}

/* A name that one list has again in another kind of unit has a second metric. */
static const char *metric_of(struct batch *batch, const char *name, const char *unit)
{
    size_t number = intern_add(&batch->names, TUPLE(name));
    if (number == batch->first_units.count)
        string_list_add(&batch->first_units, unit);
    return string_equal(batch->first_units.items[number], unit) || !*unit ? PLAIN_METRIC : unit;
}

/* Go and Google Benchmark list a result's repetitions one after another, and Go's `extra` ends in
 * its number of CPUs. With any other tool, a name that comes again is another result. */
static char *identify(struct batch *batch, const json_t *bench, const struct import_entry *entry)
{
    bool go = string_equal(batch->tool, "go");
    if (!go && !string_equal(batch->tool, "googlecpp"))
        return alloc_format("%zu",
                            repeats_add(&batch->repeats, TUPLE(entry->benchmark, entry->metric)));
    batch->name_changes += !string_equal(batch->previous, entry->benchmark);
    alloc_replace(&batch->previous, alloc_string(entry->benchmark));
    const char *extra = string_or_empty(loose_json_text(bench, "extra"));
    return alloc_format("%zu%s", batch->name_changes, go ? strchrnul(extra, '\n') : "");
}

/* Old versions of the action keep a Go line's further values only within the first one's unit. */
static bool expect_echo(struct batch *batch, const char *name, struct import_table *table)
{
    bool echo = batch->echo && string_equal(name, batch->echo);
    if (batch->echo && !echo)
        string_list_printf(&table->notes,
                           "some entries have more values in the unit of '%.200s', "
                           "which are left out",
                           batch->previous);
    alloc_replace(&batch->echo, NULL);
    return echo;
}

/* A Go line with several values is kept as "NAME", whose unit is all the rest of the line, and
 * then again as "NAME - UNIT" for each value. False for the first of those. */
static bool untangle_go(struct batch *batch, char *name, char *unit, struct import_table *table)
{
    bool echo = expect_echo(batch, name, table);
    size_t length = strcspn(unit, " \t");
    if (unit[length]) {
        unit[length] = '\0';
        batch->echo = alloc_format("%s - %s", name, unit);
    }
    AUTO_FREE char *suffix = alloc_format(" - %s", unit);
    if (string_ends_with(name, suffix))
        name[strlen(name) - strlen(suffix)] = '\0';
    return !echo;
}

static bool read_bench(struct batch *batch, const json_t *bench, const char *called,
                       struct import_table *table, struct error *err)
{
    const json_t *member = json_object_get(bench, "value");
    if (!called || (!member && !batch->origin))
        return error_set(err, "it should be as {\"name\": \"parse\", \"unit\": \"ms\", \"value\": "
                              "12.5}");
    const char *written = loose_json_text(bench, "unit");
    AUTO_FREE char *name = alloc_string(called);
    AUTO_FREE char *unit = alloc_string(written ? written : "");
    if (string_equal(batch->tool, "go") && !untangle_go(batch, name, unit, table))
        return true;
    AUTO(unit) ours = unit_of(unit);
    struct import_entry entry = {.benchmark = name,
                                 .metric = metric_of(batch, name, ours.name),
                                 .unit = unit,
                                 .direction = direction_of_tool(batch->tool),
                                 .variant = batch->origin ? NULL : ""};
    AUTO_FREE char *result = identify(batch, bench, &entry);
    entry.result = result;
    double value;
    return loose_json_number(member, "its value", &value, err) &&
           import_table_add(table, batch->origin, &entry, value, err);
}

static bool read_benches(const json_t *benches, const struct import_origin *origin,
                         const char *tool, struct import_table *table, struct error *err)
{
    AUTO(batch) batch = {.origin = origin, .tool = tool};
    AUTO(string_list) samples = {0};
    if (string_equal(tool, "googlecpp"))
        google_benchmark_name_samples(benches, &samples, &table->notes);
    for (size_t i = 0; i < json_array_size(benches); i++) {
        const json_t *bench = json_array_get(benches, i);
        const char *name = samples.count ? samples.items[i] : loose_json_text(bench, "name");
        if ((!samples.count || *name) && !read_bench(&batch, bench, name, table, err))
            return error_prefix(err, "benchmark %zu", i + 1);
    }
    expect_echo(&batch, "", table);
    return true;
}

static bool read_custom(json_t *root, struct import_table *table, struct error *err)
{
    return read_benches(root, NULL, NULL, table, err);
}

static bool recognises_custom(json_t *root)
{
    const json_t *first = json_array_get(root, 0);
    return json_is_array(root) &&
           (!first || json_object_get(first, "name") || json_object_get(first, "value"));
}

static void spell_date(double milliseconds, char *date, size_t size)
{
    struct tm parts;
    double seconds = milliseconds / 1000;
    bool plausible = seconds > 0 && seconds < (sizeof(time_t) > 4 ? 1e11 : INT32_MAX);
    if (!plausible || !gmtime_r(&(time_t){(time_t)seconds}, &parts) ||
        !strftime(date, size, "%Y-%m-%dT%H:%M:%SZ", &parts))
        *date = '\0';
}

static bool read_entry(const char *suite, const json_t *entry, struct import_table *table,
                       struct error *err)
{
    const json_t *commit = json_object_get(entry, "commit");
    const json_t *benches = json_object_get(entry, "benches");
    const char *message = loose_json_text(commit, "message");
    AUTO_FREE char *subject = message ? alloc_substring(message, strcspn(message, "\r\n")) : NULL;
    char date[32];
    spell_date(json_number_value(json_object_get(entry, "date")), date, sizeof date);
    struct import_origin origin = {.suite = suite,
                                   .commit = loose_json_text(commit, "id"),
                                   .subject = subject,
                                   .started = date};
    if (!origin.commit || !*origin.commit || !json_is_array(benches))
        return error_set(err, "it needs a commit with an id, and a list of benches");
    const char *url = string_or_empty(loose_json_text(commit, "url"));
    AUTO_FREE char *page = alloc_format("/commit/%s", origin.commit);
    if (!table->repository && string_ends_with(url, page))
        table->repository = alloc_substring(url, strlen(url) - strlen(page));
    return read_benches(benches, &origin, loose_json_text(entry, "tool"), table, err);
}

static bool read_history(json_t *root, struct import_table *table, struct error *err)
{
    json_t *suites = json_object_get(root, "entries");
    const char *suite;
    json_t *entries;
    const char *address = loose_json_text(root, "repoUrl");
    table->repository = address && *address ? alloc_string(address) : NULL;
    json_object_foreach (suites, suite, entries) {
        if (!json_is_array(entries))
            return error_set(err, "the suite '%.80s' should be a list of entries", suite);
        for (size_t i = 0; i < json_array_size(entries); i++)
            if (!read_entry(suite, json_array_get(entries, i), table, err))
                return error_prefix(err, "entry %zu of '%.80s'", i + 1, suite);
    }
    return true;
}

static bool recognises_history(json_t *root)
{
    json_t *suites = json_object_get(root, "entries");
    return json_is_object(suites) &&
           (json_object_get(root, "lastUpdate") ||
            json_is_array(json_object_iter_value(json_object_iter(suites))));
}

const struct results_reader action_benchmark_reader = {"github-action-benchmark's custom JSON",
                                                       .recognises_json = recognises_custom,
                                                       .read_json = read_custom};
const struct results_reader action_history_reader = {"github-action-benchmark's history",
                                                     .recognises_json = recognises_history,
                                                     .read_json = read_history};

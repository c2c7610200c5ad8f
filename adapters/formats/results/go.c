/* `go test -bench`. A first pass learns what holds for the whole file: the units' directions, and
 * which benchmarks were run under several settings, and so must be kept apart. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/results/go_lines.h"
#include "adapters/formats/results/reader.h"

/* Any line of a log may look like a setting, so there is a limit to their number, and to how much
 * of one becomes part of a name. */
enum { MOST_SETTINGS = 32, MOST_SETTING_BYTES = 256 };

struct settings {
    const char *values[MOST_SETTINGS]; /* by the key's number; equal ones share an address */
    uint64_t hashes[MOST_SETTINGS];    /* of each key and its value */
};

struct benchmark_settings {
    struct settings first;
    uint32_t varying; /* a bit for each key */
};

struct survey {
    struct intern_table keys;
    struct intern_table values;
    struct intern_table unit_facts;
    struct intern_table benchmarks;
    struct benchmark_settings *seen;
    size_t seen_count;
    bool noted;
    /* At the current line: */
    struct settings settings;
    const char *package;
    const char *commit;
};

static void survey_release(struct survey *survey)
{
    intern_table_release(&survey->keys);
    intern_table_release(&survey->values);
    intern_table_release(&survey->unit_facts);
    intern_table_release(&survey->benchmarks);
    free(survey->seen);
}

static const char *keep(struct survey *survey, const char *value)
{
    intern_adopt(&survey->values, (const char **[]){&value}, 1);
    return *value ? value : NULL;
}

/* False if it is one too many. */
static bool apply_setting(struct survey *survey, const struct go_lines *go)
{
    const char *key = go->name.data;
    if (string_equal(key, "pkg") || string_equal(key, "commit")) {
        *(*key == 'p' ? &survey->package : &survey->commit) = keep(survey, go->rest);
        return true;
    }
    if (survey->keys.count == MOST_SETTINGS && intern_find(&survey->keys, TUPLE(key)) == NO_TUPLE)
        return false;
    size_t number = intern_add(&survey->keys, TUPLE(key));
    size_t pair = intern_add(&survey->values, TUPLE(go->rest, key));
    survey->settings.values[number] = *go->rest ? survey->values.items[pair].bytes : NULL;
    survey->settings.hashes[number] = *go->rest ? survey->values.items[pair].hash : 0;
    return true;
}

/* The same for the same settings, in whatever order a file has them. */
static char *describe_settings(const struct settings *settings)
{
    uint64_t sum = 0;
    FOR_EACH (hash, settings->hashes, MOST_SETTINGS)
        sum += *hash;
    return alloc_format("%" PRIx64, sum);
}

static const struct benchmark_settings *record_settings(struct survey *survey, const char *name)
{
    size_t number = intern_add(&survey->benchmarks, TUPLE(survey->package, survey->commit, name));
    if (number == survey->seen_count)
        ARRAY_PUSH(survey->seen, survey->seen_count)->first = survey->settings;
    struct benchmark_settings *seen = &survey->seen[number];
    for (size_t key = 0; key < survey->keys.count; key++)
        if (seen->first.values[key] != survey->settings.values[key])
            seen->varying |= 1U << key;
    return seen;
}

static void take_survey(const struct text *content, struct survey *survey)
{
    AUTO(go_lines) go = go_lines_of(content);
    for (enum go_line kind; (kind = go_lines_next(&go)) != GO_END;) {
        if (kind == GO_SETTING)
            apply_setting(survey, &go);
        if (kind == GO_RESULT)
            record_settings(survey, go.name.data);
        if (kind == GO_UNIT)
            FOR_EACH (fact, go.words.items, go.words.count)
                intern_add(&survey->unit_facts, TUPLE(go.name.data, *fact));
    }
    survey->settings = (struct settings){0};
    survey->package = survey->commit = NULL;
}

static char *full_name(struct survey *survey, const char *name, struct import_table *table)
{
    struct text full = {0};
    if (survey->package)
        text_printf(&full, "%s.", survey->package);
    text_append(&full, name);
    uint32_t varying = record_settings(survey, name)->varying;
    for (size_t key = 0; key < survey->keys.count; key++)
        if (varying & 1U << key && survey->settings.values[key])
            text_printf(&full, "/%s=%.*s", survey->keys.items[key].bytes, MOST_SETTING_BYTES,
                        survey->settings.values[key]);
    if (varying && !survey->noted)
        string_list_printf(&table->notes,
                           "%s was run under several settings, so they are part of "
                           "its name, as in %s",
                           name, full.data);
    survey->noted |= varying != 0;
    return text_take(&full);
}

/* A unit is its metric's name too, and may have a prefix, as "build-user-ns/op" does. The name
 * loses its scale, so that a change from us/op to ms/op starts no new metric. */
static char *name_metric(const char *written, struct import_entry *entry)
{
    static const struct {
        const char *written;
        const char *metric;
        const char *unit;
        enum direction direction;
    } standard[] = {
        {"ns/op", METRIC_WALL_TIME, UNIT_NANOSECONDS, DIRECTION_LOWER},
        {"MB/s", "throughput", "MB/s", DIRECTION_HIGHER},
        {"B/op", "B/op", UNIT_BYTES, DIRECTION_LOWER},
        {"allocs/op", "allocs/op", UNIT_COUNT, DIRECTION_LOWER},
    };
    FOR_EACH (known, standard, COUNT_OF(standard)) {
        if (string_equal(written, known->written)) {
            entry->unit = known->unit;
            entry->direction = known->direction;
            return alloc_string(known->metric);
        }
    }
    const char *bar = strchrnul(written, '/');
    const char *hyphen = memrchr(written, '-', (size_t)(bar - written));
    const char *tail = hyphen ? hyphen + 1 : written;
    AUTO_FREE char *word = alloc_substring(tail, (size_t)(bar - tail));
    AUTO(unit) unit = unit_of(word);
    bool time = string_equal(unit.name, UNIT_SECONDS);
    entry->unit = time || string_equal(unit.name, UNIT_BYTES) ? tail : written;
    if (unit.times == unit.over)
        return alloc_string(written);
    return alloc_format("%.*s%s%s", (int)(tail - written), written, time ? "sec" : "B", bar);
}

static bool is_said(struct survey *survey, const char *unit, const char *fact)
{
    return intern_find(&survey->unit_facts, TUPLE(unit, fact)) != NO_TUPLE;
}

static bool add_result(struct survey *survey, const struct go_lines *go, enum go_line kind,
                       struct import_table *table, struct error *err)
{
    AUTO_FREE char *name = full_name(survey, go->name.data, table);
    struct import_origin origin = {.commit = survey->commit};
    AUTO_FREE char *settings = describe_settings(&survey->settings);
    struct import_entry common = {name, .result = settings, .variant = settings,
                                  .record = go->lines.number};
    if (kind == GO_FAILURE) {
        common.outcome = BENCHMARK_FAILED;
        common.reason = go->rest;
        return import_table_add(table, &origin, &common, NAN, err);
    }
    for (size_t i = 0; i < go->words.count; i += 2) {
        const char *unit = go->words.items[i + 1];
        struct import_entry entry = common;
        entry.exact = is_said(survey, unit, "assume=exact");
        AUTO_FREE char *metric = name_metric(unit, &entry);
        entry.metric = metric;
        if (is_said(survey, unit, "better=higher"))
            entry.direction = DIRECTION_HIGHER;
        else if (is_said(survey, unit, "better=lower"))
            entry.direction = DIRECTION_LOWER;
        if (!import_table_add(table, &origin, &entry, strtod(go->words.items[i], NULL), err))
            return false;
    }
    return true;
}

static bool read_lines(const struct text *content, struct import_table *table, struct error *err)
{
    AUTO(survey) survey = {0};
    take_survey(content, &survey);
    AUTO(go_lines) go = go_lines_of(content);
    for (enum go_line kind; (kind = go_lines_next(&go)) != GO_END;) {
        if (kind == GO_DAMAGED)
            return lines_refuse(&go.lines, "a name, iterations, and values with their units", err);
        if (kind == GO_UNREAD)
            import_table_note_unread(table, go.lines.number, go.name.length ? go.name.data : NULL);
        if (kind == GO_SETTING && !apply_setting(&survey, &go))
            string_list_printf(&table->notes,
                               "it has over %d settings, so the later ones keep no "
                               "results apart",
                               MOST_SETTINGS);
        if ((kind == GO_RESULT || kind == GO_FAILURE) &&
            !add_result(&survey, &go, kind, table, err))
            return error_prefix(err, "line %zu", go.lines.number);
    }
    return true;
}

static bool recognises(const struct text *content)
{
    if (!strstr(text_string(content), "Benchmark"))
        return false;
    AUTO(go_lines) go = go_lines_of(content);
    for (enum go_line kind; (kind = go_lines_next(&go)) != GO_END;)
        if (kind == GO_RESULT || kind == GO_FAILURE ||
            (kind == GO_SETTING && string_equal(go.name.data, "goarch")))
            return true;
    return false;
}

const struct results_reader go_reader = {"go test -bench", .recognises_text = recognises,
                                         .read_text = read_lines};

#include "adapters/formats/results/import_table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uninorm.h>
#include <unistr.h>

#include "core/run/custom_metric.h"

/* ARRAY_PUSH for an array that shares its count with a table, which has just grown. */
#define PUSH_FOR(table, items)                                                                     \
    ((items) = alloc_room_for_one((items), (table).count - 1, sizeof *(items)),                    \
     &(items)[(table).count - 1])

static const char *either(const char *first, const char *second)
{
    return first && *first ? first : second;
}

static bool check_names(const char *const *names, size_t count, struct error *err)
{
    FOR_EACH (name, names, count) {
        size_t length = strlen(string_or_empty(*name));
        if (length > IMPORT_MOST_NAME_BYTES)
            return error_set(err, "'%.40s...' is past the limit of %d bytes for a name; shorten it",
                             *name, IMPORT_MOST_NAME_BYTES);
        if (u8_check((const uint8_t *)*name, length))
            return error_set(err,
                             "'%.80s' is not UTF-8; save the file as UTF-8, or name its encoding, "
                             "as in --encoding windows-1252",
                             *name);
    }
    return true;
}

static bool add_origin(struct import_table *table, struct import_origin *origin, size_t *number,
                       struct error *err)
{
    origin->suite = either(origin->suite, table->options->suite);
    origin->machine = either(origin->machine, table->options->machine);
    const char *dirty = origin->dirty ? "dirty" : "";
    const char **fields[] = {
        &origin->suite, &origin->machine, &origin->commit, &origin->subject, &origin->started,
        &origin->id,    &origin->sitting, &origin->role,   &origin->side,    &origin->fingerprint,
        &dirty};
    size_t known = table->origin_table.count;
    if ((*number = intern_adopt(&table->origin_table, fields, COUNT_OF(fields))) < known)
        return true;
    origin->commit_number = intern_add(&table->commits, TUPLE(origin->commit));
    *PUSH_FOR(table->origin_table, table->origins) = *origin;
    return check_names(TUPLE(origin->suite, origin->machine, origin->commit, origin->id), err);
}

static const char *spoken(const char *unit)
{
    return *unit ? unit : "no unit";
}

/* An accent may be part of its letter or follow it, and looks the same either way. */
static bool is_same_unit(const char *a, const char *b)
{
    int order = 0;
    return string_equal(a, b) || (u8_normcmp((const uint8_t *)a, strlen(a), (const uint8_t *)b,
                                             strlen(b), UNINORM_NFD, &order) == 0 &&
                                  order == 0);
}

static bool join_series(struct import_series *series, const struct import_kind *kind,
                        struct error *err)
{
    const struct import_entry *entry = &kind->entry;
    if (entry->status != METRIC_OK || entry->outcome != BENCHMARK_OK)
        return true;
    if (series->unit && !is_same_unit(series->unit, kind->unit.name))
        return error_set(err,
                         "%.80s of %.200s is in '%.40s' here and in '%.40s' earlier, which cannot "
                         "be converted; correct the unit, or give one of them another name",
                         entry->metric, entry->benchmark, spoken(entry->unit),
                         spoken(series->unit));
    if (series->stated && entry->direction && series->stated != entry->direction)
        return error_set(err,
                         "%s is better for %.80s of %.200s here, but %s earlier; correct one, or "
                         "give it another name",
                         direction_names[entry->direction], entry->metric, entry->benchmark,
                         direction_names[series->stated]);
    if (!series->unit)
        series->unit = alloc_string(kind->unit.name);
    series->stated = entry->direction ? entry->direction : series->stated;
    return true;
}

static bool place_kind(struct import_table *table, const struct import_origin *origin,
                       struct import_kind *kind, struct error *err)
{
    const struct import_entry *entry = &kind->entry;
    size_t known = table->benchmark_table.count;
    kind->benchmark_number = intern_add(&table->benchmark_table, TUPLE(entry->benchmark));
    if (kind->benchmark_number == known)
        *PUSH_FOR(table->benchmark_table, table->metric_counts) = 0;
    known = table->series_table.count;
    kind->series_number = intern_add(&table->series_table, TUPLE(origin->suite, origin->machine,
                                                                 entry->benchmark, entry->metric));
    if (kind->series_number == known)
        *PUSH_FOR(table->series_table, table->series) = (struct import_series){0};
    if (kind->verbatim)
        return true;
    known = table->metric_table.count;
    if (intern_add(&table->metric_table, TUPLE(entry->benchmark, entry->metric)) == known &&
        ++table->metric_counts[kind->benchmark_number] > IMPORT_MOST_METRICS)
        return error_set(err, "%.200s is past the limit of %d metrics; make them benchmarks",
                         entry->benchmark, IMPORT_MOST_METRICS);
    return join_series(&table->series[kind->series_number], kind, err);
}

static bool add_kind(struct import_table *table, struct import_origin origin,
                     struct import_entry *entry, size_t *number, struct error *err)
{
    const char traits[] = {(char)('0' + entry->outcome),
                           (char)('0' + entry->status),
                           (char)('0' + entry->direction),
                           (char)('0' + entry->mode),
                           entry->exact ? 'e' : '-',
                           *origin.id ? 'i' : '-',
                           '\0'};
    const char *tag = traits;
    const char **fields[] = {&origin.suite,  &origin.machine,    &entry->benchmark, &entry->command,
                             &entry->metric, &entry->unit,       &entry->reason,    &entry->meter,
                             &entry->scope,  &entry->definition, &entry->caveats,   &tag};
    size_t known = table->kind_table.count;
    if ((*number = intern_adopt(&table->kind_table, fields, COUNT_OF(fields))) < known) {
        double *share = &table->kinds[*number].entry.uncounted_share;
        *share = fmax(*share, entry->uncounted_share);
        return true;
    }
    struct import_kind *kind = PUSH_FOR(table->kind_table, table->kinds);
    kind->entry = *entry;
    kind->verbatim = *origin.id;
    kind->unit = kind->verbatim ? (struct unit){alloc_string(entry->unit), 1, 1}
                                : unit_of(either(entry->unit, unit_of_metric(entry->metric)));
    if (!*entry->benchmark)
        return error_set(err, "a benchmark has no name; give it one");
    if (!*entry->metric && entry->outcome == BENCHMARK_OK)
        return error_set(err, "a metric of %.200s has no name; give it one", entry->benchmark);
    return check_names(TUPLE(entry->benchmark, entry->metric, entry->unit), err) &&
           place_kind(table, &origin, kind, err);
}

static bool rename_benchmark(struct import_table *table, struct import_entry *entry,
                             struct error *err)
{
    if (!table->options->name)
        return true;
    const char *name = either(entry->benchmark, "");
    if (!table->renamed)
        table->renamed = alloc_string(name);
    entry->benchmark = table->options->name;
    return string_equal(table->renamed, name) ||
           error_set(err,
                     "--name is for a file with one benchmark, and this has '%.200s' and '%.200s'",
                     table->renamed, name);
}

static void separate_in_file(struct import_table *table, size_t origin, struct import_entry *entry)
{
    char scope[24];
    if (entry->result && entry->benchmark && *entry->benchmark) {
        snprintf(scope, sizeof scope, "%zu", origin);
        distinct_name(&table->results, scope, &entry->benchmark, entry->result, &table->notes);
    }
    if (!entry->record || !entry->metric)
        return;
    if (entry->record != table->record)
        distinct_names_release(&table->record_metrics);
    table->record = entry->record;
    snprintf(scope, sizeof scope, "%zu", table->row_count);
    distinct_name(&table->record_metrics, "", &entry->metric, scope, &table->notes);
}

/* Runs of one commit are judged together, whichever files they came from. */
static void separate_from_other_files(struct import_table *table,
                                      const struct import_origin *origin,
                                      struct import_entry *entry)
{
    const struct import_options *options = table->options;
    if (!options->other_files || !entry->variant || !entry->benchmark || !*entry->benchmark)
        return;
    if (!table->row_count)
        table->earlier_results = options->other_files->things.count;
    AUTO_FREE char *scope =
        alloc_format("%s\n%s\n%s", origin->suite, origin->machine, origin->commit);
    bool own_name = table->renamed && !string_equal(table->renamed, options->fallback_name);
    AUTO_FREE char *identity =
        alloc_format("%s\n%s", entry->variant, own_name ? table->renamed : "");
    size_t number =
        distinct_name(options->other_files, scope, &entry->benchmark, identity, &table->notes);
    if (number < table->earlier_results)
        string_list_printf(&table->notes,
                           "an earlier file has '%.200s' for this commit too, with nothing to tell "
                           "them apart, so it and its like are taken as repetitions; if they are "
                           "not, import each file with its own --suite",
                           entry->benchmark);
    table->earlier_results = number < table->earlier_results ? 0 : table->earlier_results;
}

void import_table_note_unread(struct import_table *table, size_t line, const char *name)
{
    string_list_printf(&table->notes,
                       "line %zu looks like a result%s%.200s, but cannot be read "
                       "as one, and is left out",
                       line, name ? " of " : "", string_or_empty(name));
}

bool import_table_add(struct import_table *table, const struct import_origin *origin,
                      const struct import_entry *entry, double value, struct error *err)
{
    struct import_origin from = origin ? *origin : (struct import_origin){0};
    struct import_entry what = *entry;
    if (what.outcome == BENCHMARK_OK && what.status == METRIC_OK && !isfinite(value)) {
        what.status = METRIC_MISSING;
        what.reason = either(what.reason, "the file has no number for it");
        table->missing_count++;
    }
    size_t origin_number = 0;
    size_t kind_number = 0;
    if (!add_origin(table, &from, &origin_number, err))
        return false;
    separate_in_file(table, origin_number, &what);
    if (!rename_benchmark(table, &what, err))
        return false;
    separate_from_other_files(table, &from, &what);
    what.result = what.variant = NULL;
    if (!add_kind(table, from, &what, &kind_number, err))
        return false;
    double converted = unit_convert(&table->kinds[kind_number].unit, value);
    if (isfinite(value) && !isfinite(converted))
        return error_set(err, "%g %.40s is too large a number", value, what.unit);
    *ARRAY_PUSH(table->rows, table->row_count) =
        (struct import_row){(uint32_t)origin_number, (uint32_t)kind_number, converted};
    return true;
}

bool import_table_recall(struct import_table *table, const struct series_key *stored,
                         struct error *err)
{
    size_t number = intern_find(&table->series_table, TUPLE(stored->suite, stored->machine.name,
                                                            stored->benchmark, stored->metric));
    struct import_series *series = number == NO_TUPLE ? NULL : &table->series[number];
    if (!series || !series->unit || !string_equal(stored->meter, METER_IMPORTED))
        return true;
    series->recalled = stored->higher_is_better ? DIRECTION_HIGHER : DIRECTION_LOWER;
    if (!is_same_unit(series->unit, stored->unit))
        return error_set(
            err,
            "%.80s of %.200s is in '%.40s' here and in '%.40s' in the history, which "
            "cannot be converted; correct the unit, or start afresh with another --suite",
            stored->metric, stored->benchmark, spoken(series->unit), spoken(stored->unit));
    alloc_replace(&series->unit, alloc_string(stored->unit));
    return true;
}

static enum direction forced_direction(const struct import_options *options, const char *name)
{
    if (string_list_matches(&options->forced[DIRECTION_HIGHER], name))
        return DIRECTION_HIGHER;
    return string_list_matches(&options->forced[DIRECTION_LOWER], name) ? DIRECTION_LOWER
                                                                        : DIRECTION_UNKNOWN;
}

enum direction import_table_direction(const struct import_table *table,
                                      const struct import_kind *kind)
{
    const struct import_series *series = &table->series[kind->series_number];
    const enum direction sources[] = {
        forced_direction(table->options, kind->entry.metric),
        forced_direction(table->options, kind->entry.benchmark),
        kind->entry.direction,
        series->stated,
        table->options->better,
        series->recalled,
    };
    FOR_EACH (source, sources, COUNT_OF(sources))
        if (*source != DIRECTION_UNKNOWN)
            return *source;
    if (kind->entry.undirected)
        return DIRECTION_UNKNOWN;
    return direction_implied(kind->entry.metric, series->unit ? series->unit : kind->unit.name);
}

void import_table_release(struct import_table *table)
{
    FOR_EACH (kind, table->kinds, table->kind_table.count)
        unit_release(&kind->unit);
    FOR_EACH (series, table->series, table->series_table.count)
        free(series->unit);
    struct intern_table *tables[] = {&table->origin_table, &table->kind_table,
                                     &table->series_table, &table->benchmark_table,
                                     &table->metric_table, &table->commits};
    FOR_EACH (each, tables, COUNT_OF(tables))
        intern_table_release(*each);
    distinct_names_release(&table->results);
    distinct_names_release(&table->record_metrics);
    string_list_release(&table->notes);
    FREE_EACH(table->rows, table->repository, table->renamed, table->origins, table->kinds,
              table->series, table->metric_counts);
    *table = (struct import_table){0};
}

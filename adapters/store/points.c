#include "adapters/store/points.h"

#include <endian.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/store/database.h"

/* The layout is given in the schema. */
enum { PACKED_WORDS = 4, PACKED_SIZE = PACKED_WORDS * sizeof(uint64_t) };

struct measure {
    int64_t id;
    struct metric metric;
};

static int compare_measures(const void *left, const void *right)
{
    const struct metric *a = &((const struct measure *)left)->metric;
    const struct metric *b = &((const struct measure *)right)->metric;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(string_or_empty(a->unit), string_or_empty(b->unit));
    order = order ? order : strcmp(string_or_empty(a->meter), string_or_empty(b->meter));
    order = order ? order : strcmp(string_or_empty(a->scope), string_or_empty(b->scope));
    order = order ? order : a->higher_is_better - b->higher_is_better;
    return order ? order : a->exact - b->exact;
}

void database_forget_measures(struct store *store)
{
    FOR_EACH (measure, store->measures, store->measure_count) {
        tdelete(*measure, &store->measure_tree, compare_measures);
        metric_release(&(*measure)->metric);
        free(*measure);
    }
    free(store->measures);
    store->measures = NULL;
    store->measure_count = 0;
}

static bool load_new_measures(struct store *store, struct error *err)
{
    size_t count = store->measure_count;
    AUTO(query) rows = query_prepare(store,
                                     "SELECT id, name, unit, meter, scope, higher_is_better,"
                                     " exact FROM measures WHERE id > ? ORDER BY id",
                                     BIND(INTEGER(count ? store->measures[count - 1]->id : 0)));
    while (query_step(&rows)) {
        struct measure *measure = alloc_zeroed(1, sizeof *measure);
        measure->id = query_integer(&rows);
        measure->metric.name = query_copy(&rows);
        measure->metric.unit = query_copy(&rows);
        measure->metric.meter = query_copy(&rows);
        measure->metric.scope = query_copy(&rows);
        measure->metric.higher_is_better = query_integer(&rows);
        measure->metric.exact = query_integer(&rows);
        *ARRAY_PUSH(store->measures, store->measure_count) = measure;
        if (!tsearch(measure, &store->measure_tree, compare_measures))
            alloc_failed();
    }
    return query_ok(&rows, err);
}

static int64_t known_measure(const struct store *store, const struct metric *metric)
{
    struct measure **found =
        tfind(&(struct measure){.metric = *metric}, &store->measure_tree, compare_measures);
    return found ? (*found)->id : 0;
}

static bool find_or_add_measure(struct store *store, const struct metric *metric, int64_t *id,
                                struct error *err)
{
    *id = known_measure(store, metric);
    if (!*id && !load_new_measures(store, err))
        return false;
    *id = *id ? *id : known_measure(store, metric);
    if (*id)
        return true;
    bool ok = database_write(store,
                             "INSERT INTO measures (name, unit, meter, scope, higher_is_better,"
                             " exact) VALUES (?, ?, ?, ?, ?, ?)",
                             BIND(TEXT(metric->name), TEXT_OR_EMPTY(metric->unit),
                                  TEXT_OR_EMPTY(metric->meter), TEXT_OR_EMPTY(metric->scope),
                                  INTEGER(metric->higher_is_better), INTEGER(metric->exact)),
                             err);
    *id = database_last_id(store);
    return ok;
}

#define BIND_TRACK(run, benchmark)                                                                 \
    BIND(TEXT((run)->suite), TEXT((run)->machine.name), TEXT_OR_EMPTY((run)->machine.fingerprint), \
         TEXT(benchmark))

bool store_find_track(struct store *store, const struct run *run, const char *benchmark,
                      int64_t *id, struct error *err)
{
    AUTO(query) row = query_prepare(store,
                                    "SELECT id FROM tracks WHERE suite = ? AND machine = ?"
                                    " AND fingerprint = ? AND benchmark = ?",
                                    BIND_TRACK(run, benchmark));
    *id = query_step(&row) ? query_integer(&row) : 0;
    return query_ok(&row, err);
}

static bool find_or_add_track(struct store *store, const struct run *run, const char *benchmark,
                              int64_t *id, struct error *err)
{
    if (!store_find_track(store, run, benchmark, id, err))
        return false;
    if (*id)
        return true;
    bool ok = database_write(
        store, "INSERT INTO tracks (suite, machine, fingerprint, benchmark) VALUES (?, ?, ?, ?)",
        BIND_TRACK(run, benchmark), err);
    *id = database_last_id(store);
    return ok;
}

static void pack(struct text *packed, int64_t measure, const struct point *point)
{
    uint64_t words[PACKED_WORDS] = {(uint64_t)point->scaled << 63 | (uint64_t)point->samples << 32 |
                                    (uint32_t)measure};
    const double numbers[] = {point->value, point->low, point->high};
    memcpy(&words[1], numbers, sizeof numbers);
    for (size_t i = 0; i < PACKED_WORDS; i++)
        words[i] = htole64(words[i]);
    text_append_bytes(packed, words, sizeof words);
}

/* Returns its measure's id. */
static int64_t unpack(const char *packed, struct point *point)
{
    uint64_t words[PACKED_WORDS];
    memcpy(words, packed, sizeof words);
    for (size_t i = 0; i < PACKED_WORDS; i++)
        words[i] = le64toh(words[i]);
    double numbers[3];
    memcpy(numbers, &words[1], sizeof numbers);
    *point = (struct point){.value = numbers[0],
                            .low = numbers[1],
                            .high = numbers[2],
                            .samples = (uint32_t)(words[0] >> 32 & INT32_MAX),
                            .sittings = 1,
                            .scaled = words[0] >> 63};
    return (uint32_t)words[0];
}

bool database_index_benchmark(struct store *store, const struct run *run, int64_t run_row,
                              const struct benchmark *benchmark, int64_t row, struct error *err)
{
    int64_t track;
    if (!find_or_add_track(store, run, benchmark->name, &track, err))
        return false;
    if (!run->commit || run->dirty || caveats_has(&benchmark->caveats, CAVEAT_THROTTLED))
        return true;
    AUTO(text) packed = {0};
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric->mode != ROUND_SOLO || !metric_has_samples(metric) ||
            benchmark->status != BENCHMARK_OK)
            continue;
        struct point point = point_of(metric);
        int64_t measure;
        if (!find_or_add_measure(store, metric, &measure, err))
            return false;
        if (isfinite(point.low) && isfinite(point.value) && isfinite(point.high))
            pack(&packed, measure, &point);
    }
    return database_write(store,
                          "REPLACE INTO points (track, run, benchmark, definition, status,"
                          " packed, series, layouts) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                          BIND(INTEGER(track), INTEGER(run_row), INTEGER(row),
                               TEXT_OR_EMPTY(benchmark->definition),
                               TEXT(benchmark_status_names[benchmark->status]),
                               BLOB(text_string(&packed), packed.length), TEXT(benchmark->series),
                               INTEGER(benchmark->layouts.count)),
                          err);
}

static int by_suite_machine_benchmark(const void *left, const void *right)
{
    const struct track *a = left;
    const struct track *b = right;
    int order = strcmp(a->suite, b->suite);
    order = order ? order : strcmp(a->machine.name, b->machine.name);
    order = order ? order : strcmp(a->machine.fingerprint, b->machine.fingerprint);
    return order ? order : strverscmp(a->benchmark, b->benchmark);
}

bool store_list_tracks(struct store *store, struct tracks *tracks, struct error *err)
{
    AUTO(query) rows =
        query_prepare(store, "SELECT id, suite, machine, fingerprint, benchmark FROM tracks", NULL);
    while (query_step(&rows)) {
        struct track *track = ARRAY_PUSH(tracks->items, tracks->count);
        track->id = query_integer(&rows);
        track->suite = query_copy(&rows);
        track->machine.name = query_copy(&rows);
        track->machine.fingerprint = query_copy(&rows);
        track->benchmark = query_copy(&rows);
    }
    ARRAY_SORT(tracks->items, tracks->count, by_suite_machine_benchmark);
    return query_ok(&rows, err);
}

bool track_is_of(const struct track *track, const struct run *run)
{
    return machine_equal(&track->machine, &run->machine) && string_equal(track->suite, run->suite);
}

void tracks_release(struct tracks *tracks)
{
    FOR_EACH (track, tracks->items, tracks->count) {
        free(track->suite);
        free(track->benchmark);
        machine_release(&track->machine);
    }
    free(tracks->items);
    *tracks = (struct tracks){0};
}

static const struct metric *measure_with_id(const struct store *store, int64_t id)
{
    /* Ids count up from 1, unless someone has deleted rows. */
    if (id > 0 && (uint64_t)id <= store->measure_count && store->measures[id - 1]->id == id)
        return &store->measures[id - 1]->metric;
    FOR_EACH (measure, store->measures, store->measure_count)
        if ((*measure)->id == id)
            return &(*measure)->metric;
    return NULL;
}

static const char *intern(struct string_list *texts, const char *text)
{
    for (size_t i = texts->count; i-- > 0;)
        if (strcmp(texts->items[i], text) == 0)
            return texts->items[i];
    string_list_add(texts, text);
    return texts->items[texts->count - 1];
}

static bool read_point_row(struct query *rows, struct point_rows *point_rows, struct error *err)
{
    struct point_row *point_row = ARRAY_PUSH(point_rows->items, point_rows->count);
    point_row->row = query_integer(rows);
    point_row->definition = intern(&point_rows->definitions, string_or_empty(query_text(rows)));
    const char *series = query_text(rows);
    point_row->series = series ? intern(&point_rows->definitions, series) : NULL;
    point_row->status = (enum benchmark_status)query_word(rows, benchmark_status_names,
                                                          BENCHMARK_STATUS_COUNT, BENCHMARK_FAILED);
    bool relinked = query_integer(rows);
    size_t size;
    const char *packed = query_bytes(rows, &size);
    point_row->first_point = point_rows->point_count;
    point_row->point_count = size / PACKED_SIZE;
    if (point_rows->point_count + point_row->point_count > point_rows->point_capacity) {
        point_rows->point_capacity = 2 * (point_rows->point_count + point_row->point_count);
        point_rows->points = alloc_resize(point_rows->points, point_rows->point_capacity,
                                          sizeof *point_rows->points);
    }
    for (size_t i = 0; i < point_row->point_count; i++) {
        struct indexed_point *point = &point_rows->points[point_rows->point_count++];
        int64_t id = unpack(packed + i * PACKED_SIZE, &point->point);
        point->point.relinked = relinked;
        if (!measure_with_id(rows->store, id) && !load_new_measures(rows->store, err))
            return false;
        point->measure = measure_with_id(rows->store, id);
        if (!point->measure)
            return error_set(err, "database %s: its index is damaged; merge it into a new one",
                             rows->store->path);
    }
    return true;
}

#define SELECT_POINTS                                                                              \
    "SELECT run, definition, series, status, layouts, packed FROM points WHERE track = ?"

bool store_read_point_rows(struct store *store, int64_t track, int64_t row,
                           struct point_rows *point_rows, struct error *err)
{
    const char *sql = row == POINT_ROWS_ALL ? SELECT_POINTS : SELECT_POINTS " AND run = ?";
    if (row == POINT_ROWS_LAST_STORED)
        sql = SELECT_POINTS " AND length(packed) ORDER BY run DESC LIMIT 1";
    bool of_one_run = row != POINT_ROWS_ALL && row != POINT_ROWS_LAST_STORED;
    AUTO(query) rows = query_prepare(
        store, sql, of_one_run ? BIND(INTEGER(track), INTEGER(row)) : BIND(INTEGER(track)));
    while (query_step(&rows))
        if (!read_point_row(&rows, point_rows, err))
            return false;
    return query_ok(&rows, err);
}

void point_rows_clear(struct point_rows *point_rows)
{
    point_rows->count = point_rows->point_count = 0;
    string_list_release(&point_rows->definitions);
}

void point_rows_release(struct point_rows *point_rows)
{
    point_rows_clear(point_rows);
    free(point_rows->items);
    free(point_rows->points);
    *point_rows = (struct point_rows){0};
}

bool store_list_measures(struct store *store, struct string_list *names, struct error *err)
{
    if (!load_new_measures(store, err))
        return false;
    FOR_EACH (measure, store->measures, store->measure_count)
        string_list_add(names, (*measure)->metric.name);
    string_list_sort_unique(names);
    return true;
}

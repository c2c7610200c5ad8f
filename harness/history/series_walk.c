#include "harness/history/series_walk.h"

#include <stdlib.h>

#include "adapters/os/signals.h"
#include "core/base/intern.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/run/toolchain.h"
#include "harness/history/commit_line.h"
#include "harness/history/series_assembly.h"

/* A benchmark that has no point at this many commits in a row is sought no further. */
enum { MOST_MISSES = 200 };

struct placed_run {
    int64_t row;
    size_t commit;
    const char *toolchain;
};

struct series_walk {
    struct store *store;
    const struct string_list *metrics;
    struct commit_line line;
    struct placed_run *runs; /* by row */
    size_t run_count;
    struct intern_table toolchains;
    struct tracks tracks;
    size_t next_track;
    struct point_rows point_rows;
    struct series_list ready; /* of the track before the next */
    size_t next_series;
};

static int by_row(const void *left, const void *right)
{
    int64_t a = ((const struct placed_run *)left)->row;
    int64_t b = ((const struct placed_run *)right)->row;
    return ORDER(a, b);
}

/* A machine is described as its latest run describes it. */
static void describe_machines(struct tracks *tracks, const struct runs *runs)
{
    const struct run *latest = NULL;
    FOR_EACH (track, tracks->items, tracks->count) {
        if (latest && !track_is_of(track, latest))
            latest = NULL;
        for (size_t i = runs->count; !latest && i-- > 0;)
            if (track_is_of(track, &runs->items[i]))
                latest = &runs->items[i];
        track->machine.cpu = alloc_string(latest ? latest->machine.cpu : "");
        track->machine.system = alloc_string(latest ? latest->machine.system : "");
    }
}

static bool check_metrics(struct store *store, const struct string_list *globs, struct error *err)
{
    if (!globs || !globs->count)
        return true;
    AUTO(string_list) names = {0};
    if (!store_list_measures(store, &names, err))
        return false;
    struct suggestion suggestion = {.typed = globs->items[0]};
    FOR_EACH (name, names.items, names.count) {
        if (string_list_matches(globs, *name))
            return true;
        suggestion_offer(&suggestion, *name);
    }
    error_set(err, "no stored metric matches '%s'", suggestion.typed);
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; `benchreg history -v` shows them all");
    return false;
}

static bool prepare(struct series_walk *walk, const struct history_filter *filter,
                    struct error *err)
{
    AUTO(runs) runs = {0};
    if (!store_list_runs(walk->store, &runs, err) ||
        !filter_tracks(walk->store, filter, &walk->tracks, err) ||
        !check_metrics(walk->store, filter->metrics, err))
        return false;
    describe_machines(&walk->tracks, &runs);
    AUTO_FREE size_t *positions = alloc_zeroed(runs.count, sizeof *positions);
    if (!commit_line_lay_out(filter, &runs, &walk->line, positions, err))
        return false;
    walk->runs = alloc_zeroed(runs.count, sizeof *walk->runs);
    walk->run_count = runs.count;
    for (size_t i = 0; i < runs.count; i++) {
        struct placed_run *run = &walk->runs[i];
        *run = (struct placed_run){runs.items[i].row, positions[i], runs.items[i].toolchain};
        if (run->toolchain)
            intern_adopt(&walk->toolchains, (const char **[]){&run->toolchain}, 1);
    }
    SORT(walk->runs, walk->run_count, by_row);
    return true;
}

struct series_walk *series_walk_open(struct store *store, const struct history_filter *filter,
                                     struct error *err)
{
    struct series_walk *walk = alloc_zeroed(1, sizeof *walk);
    walk->store = store;
    walk->metrics = filter->metrics;
    if (prepare(walk, filter, err))
        return walk;
    series_walk_close(walk);
    return NULL;
}

const struct commit_line *series_walk_line(const struct series_walk *walk)
{
    return &walk->line;
}

static struct series_key origin_of(const struct track *track)
{
    return (struct series_key){track->suite, track->machine, .benchmark = track->benchmark};
}

static bool read_next_track(struct series_walk *walk, struct error *err)
{
    const struct track *track = &walk->tracks.items[walk->next_track++];
    series_list_release(&walk->ready);
    walk->next_series = 0;
    point_rows_clear(&walk->point_rows);
    if (signals_received())
        return error_set(err, "reading the history was interrupted");
    if (!store_read_point_rows(walk->store, track->id, POINT_ROWS_ALL, &walk->point_rows, err))
        return false;
    FOR_EACH (point_row, walk->point_rows.items, walk->point_rows.count) {
        struct placed_run wanted = {.row = point_row->row};
        const struct placed_run *run =
            bsearch(&wanted, walk->runs, walk->run_count, sizeof wanted, by_row);
        point_row->commit = run ? run->commit : SIZE_MAX;
        point_row->toolchain = run ? run->toolchain : NULL;
    }
    struct series_key origin = origin_of(track);
    series_assemble(&walk->point_rows, &origin, &walk->ready);
    return true;
}

bool series_walk_next(struct series_walk *walk, const struct series **series, struct error *err)
{
    for (*series = NULL; !*series;) {
        if (walk->next_series < walk->ready.count) {
            const struct series *next = &walk->ready.items[walk->next_series++];
            *series = globs_admit(walk->metrics, next->key.metric) ? next : NULL;
        } else if (walk->next_track == walk->tracks.count) {
            break;
        } else if (!read_next_track(walk, err)) {
            return false;
        }
    }
    return true;
}

void series_walk_rewind(struct series_walk *walk)
{
    series_list_release(&walk->ready);
    walk->next_track = walk->next_series = 0;
}

void series_walk_close(struct series_walk *walk)
{
    if (!walk)
        return;
    series_list_release(&walk->ready);
    point_rows_release(&walk->point_rows);
    tracks_release(&walk->tracks);
    commit_line_release(&walk->line);
    intern_table_release(&walk->toolchains);
    free(walk->runs);
    free(walk);
}

bool series_list_latest(struct store *store, struct series_list *list, struct error *err)
{
    AUTO(tracks) tracks = {0};
    if (!store_list_tracks(store, &tracks, err))
        return false;
    FOR_EACH (track, tracks.items, tracks.count) {
        AUTO(point_rows) last = {0};
        if (!store_read_point_rows(store, track->id, POINT_ROWS_LAST_STORED, &last, err))
            return false;
        struct series_key origin = origin_of(track);
        series_assemble(&last, &origin, list);
    }
    return true;
}

/* A row's commit is counted back from `count`, so that the oldest is the lowest. */
static bool read_behind(struct store *store, int64_t track, struct run *const *nearest_first,
                        size_t count, const char *toolchain, size_t most,
                        struct point_rows *point_rows, struct error *err)
{
    size_t misses = 0;
    for (size_t next = 0, found = 0; next < count && found < most && misses < MOST_MISSES;) {
        size_t first = next;
        size_t had = point_rows->count;
        size_t had_points = point_rows->point_count;
        for (; next < count &&
               string_equal(nearest_first[next]->commit, nearest_first[first]->commit);
             next++)
            if (toolchains_agree(nearest_first[next]->toolchain, toolchain) &&
                !store_read_point_rows(store, track, nearest_first[next]->row, point_rows, err))
                return false;
        for (size_t i = had; i < point_rows->count; i++) {
            point_rows->items[i].commit = count - first;
            point_rows->items[i].series = NULL; /* a baseline has the very same definition */
        }
        found += point_rows->point_count > had_points;
        misses = point_rows->point_count > had_points ? 0 : misses + 1;
    }
    return true;
}

bool series_behind(struct store *store, struct run *const *nearest_first, size_t count,
                   const char *benchmark, const char *toolchain, size_t most,
                   struct series_list *list, struct error *err)
{
    if (!count)
        return true;
    int64_t track = 0;
    AUTO(point_rows) point_rows = {0};
    bool ok = store_begin_reading(store, err) &&
              store_find_track(store, *nearest_first, benchmark, &track, err) &&
              (!track ||
               read_behind(store, track, nearest_first, count, toolchain, most, &point_rows, err));
    if (!store_end(store, ok, err))
        return false;
    AUTO_FREE char *name = alloc_string(benchmark);
    struct series_key origin = {(*nearest_first)->suite, (*nearest_first)->machine,
                                .benchmark = name};
    size_t first = list->count;
    series_assemble(&point_rows, &origin, list);
    for (size_t i = first; i < list->count; i++) {
        FOR_EACH (point, list->items[i].points, list->items[i].count)
            point->commit = count - point->commit;
        FOR_EACH (gap, list->items[i].gaps, list->items[i].gap_count)
            gap->commit = count - gap->commit;
    }
    return true;
}

/* The index from which series are read. The store keeps it in step with the runs. */
#pragma once

#include "adapters/store/store.h"
#include "core/history/series.h"

/* One benchmark of one suite on one machine. */
struct track {
    int64_t id;
    char *suite;
    struct machine machine; /* only its name and fingerprint */
    char *benchmark;
};

struct tracks {
    struct track *items;
    size_t count;
};

/* Adds one for each benchmark of any stored run, by suite, machine and benchmark. */
bool store_list_tracks(struct store *store, struct tracks *tracks, struct error *err);
/* *id is 0 if there is none. */
bool store_find_track(struct store *store, const struct run *run, const char *benchmark,
                      int64_t *id, struct error *err);
bool track_is_of(const struct track *track, const struct run *run);
void tracks_release(struct tracks *tracks);

/* What one run saw of a track's benchmark. */
struct point_row {
    int64_t row;            /* the run's */
    size_t commit;          /* for the caller to fill in */
    const char *definition; /* the same address for the same text */
    const char *series;     /* likewise, or NULL */
    const char *toolchain;  /* for the caller to fill in */
    enum benchmark_status status;
    size_t first_point;
    size_t point_count;
};

struct indexed_point {
    const struct metric *measure; /* likewise; it has no samples, and lasts until the next write */
    struct point point;
};

struct point_rows {
    struct point_row *items;
    size_t count;
    struct indexed_point *points;
    size_t point_count;
    size_t point_capacity;
    struct string_list definitions;
};

enum { POINT_ROWS_ALL = -1, POINT_ROWS_LAST_STORED = -2 };

/* Adds those of the track: of the run with this `row`, or as one of the constants above says. */
bool store_read_point_rows(struct store *store, int64_t track, int64_t row,
                           struct point_rows *point_rows, struct error *err);
/* Empties it, and keeps its memory for the next track. */
void point_rows_clear(struct point_rows *point_rows);
void point_rows_release(struct point_rows *point_rows);

/* Adds the name of each metric that has had a point. */
bool store_list_measures(struct store *store, struct string_list *names, struct error *err);

/* The stored series, one at a time, so that a long history needs little memory. */
#pragma once

#include "harness/history/filter.h"

struct series_walk;

/* It is an error, with a suggestion, if a filter matches nothing that is stored. The walk holds no
 * lock between calls, and leaves out runs that are stored after it was opened. What the filter
 * points to must outlive it. */
struct series_walk *series_walk_open(struct store *store, const struct history_filter *request,
                                     struct error *err);
/* What every point's `commit` indexes. It is complete from the start, and lasts until closing. */
const struct commit_line *series_walk_line(const struct series_walk *walk);
/* *series lasts until the next call, and is NULL after the last. They come by suite, machine,
 * benchmark and metric; one metric's several series come oldest first. */
bool series_walk_next(struct series_walk *walk, const struct series **series, struct error *err);
/* Starts again at the first series. */
void series_walk_rewind(struct series_walk *walk);
void series_walk_close(struct series_walk *walk);

/* Adds, for each stored benchmark, the series of its last stored run, each with that one point. */
bool series_list_latest(struct store *store, struct series_list *list, struct error *err);

/* The latest `most` points of each of one benchmark's series, with no call to git and no raw sample
 * read. The runs are from store_list_runs(), of one suite and machine, nearest commit first, with
 * those of a commit side by side. Points are oldest first as ever, but a point's `commit` is the
 * index in `nearest_first` of its commit's first run. About 3 microseconds a run looked at. */
bool series_behind(struct store *store, struct run *const *nearest_first, size_t count,
                   const char *benchmark, const char *toolchain, size_t most,
                   struct series_list *list, struct error *err);

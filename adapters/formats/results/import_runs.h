/* Makes runs of a sheet, one at a time. */
#pragma once

#include "adapters/formats/results/import_table.h"

struct sheet_slot {
    size_t run; /* from 1: the run that `position` is in */
    size_t position;
};

struct sheet_runs {
    const struct sheet *sheet;
    bool conflict;                       /* its series disagree on the order of the commits */
    const struct sheet_kind *undirected; /* the first for which nothing says what is better */
    const char *meter;
    const char *undirected_meter;
    uint32_t *rows;
    size_t next_row;
    size_t run_count;
    enum direction *directions;    /* by kind */
    struct sheet_slot *metrics;    /* by kind */
    struct sheet_slot *benchmarks; /* by benchmark */
};

/* The meters are for metrics that name none. Lower is better for an undirected one. */
struct sheet_runs sheet_runs_of(const struct sheet *sheet, const char *meter,
                                const char *undirected_meter);
/* Fills a zeroed run with the next one's benchmarks, and gives its origin; NULL after the last.
 * The oldest commit comes first. */
const struct sheet_origin *sheet_runs_next(struct sheet_runs *runs, struct run *run);
void sheet_runs_release(struct sheet_runs *runs);

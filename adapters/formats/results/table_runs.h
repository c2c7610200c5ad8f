/* Makes runs of a table, one at a time. */
#pragma once

#include "adapters/formats/results/import_table.h"

struct table_slot {
    size_t run; /* from 1: the run that `position` is in */
    size_t position;
};

struct table_runs {
    const struct import_table *table;
    bool conflict;                        /* its series disagree on the order of the commits */
    const struct import_kind *undirected; /* the first for which nothing says what is better */
    const char *meter;
    const char *undirected_meter;
    uint32_t *rows;
    size_t next_row;
    size_t run_count;
    enum direction *directions;    /* by kind */
    struct table_slot *metrics;    /* by kind */
    struct table_slot *benchmarks; /* by benchmark */
};

/* The meters are for metrics that name none. Lower is better for an undirected one. */
struct table_runs table_runs_of(const struct import_table *table, const char *meter,
                                const char *undirected_meter);
/* Fills a zeroed run with the next one's benchmarks, and gives its origin; NULL after the last.
 * The oldest commit comes first. */
const struct import_origin *table_runs_next(struct table_runs *runs, struct run *run);
void table_runs_release(struct table_runs *runs);

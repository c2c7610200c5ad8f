/* What the three forms of `perf stat` share: counts into the table, with their parts added up. */
#pragma once

#include "adapters/formats/results/import_table.h"

#define PERF_STARTED "# started on " /* with -o, at the top of each run's output */

struct perf_count {
    const char *event;
    const char *unit;
    const char *place; /* the interval, CPU or thread that it is for; "" for a whole run */
    enum metric_status status;
    double value;
    double running_percent;
    bool of_table; /* one of several that --table lists */
};

struct perf_counts {
    struct import_table *table;
    char *benchmark; /* NULL: the file does not say */
    struct intern_table events;
    struct perf_count *sums; /* one for each of the events */
    size_t sum_count;
    struct repeats parts;
    double interval_s; /* the latest */
    size_t run;        /* from 1, where the file marks the start of each; else 0 */
};

/* For "<not counted>" and "<not supported>" at the start of `text`; else METRIC_OK. */
enum metric_status perf_status_of(const char *text);
/* The length of an interval's time at the start of `text`, such as 1.001234567, or 0. */
size_t perf_time_length(const char *text);
/* Whether the id of a socket, die, core or node, which a number of CPUs follows. */
bool perf_id_has_cpus(const char *id);

bool perf_counts_add(struct perf_counts *counts, const struct perf_count *count, struct error *err);
/* Ends a run: each event's parts become one sample. */
bool perf_counts_flush(struct perf_counts *counts, struct error *err);
/* The same, where the file says that another starts. */
bool perf_counts_start_run(struct perf_counts *counts, struct error *err);
void perf_counts_release(struct perf_counts *counts);

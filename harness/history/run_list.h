/* Stored runs, in the order of their commits. */
#pragma once

#include "harness/history/filter.h"

struct run_list {
    struct store *store;
    /* Oldest first, without their benchmarks. Those that HEAD does not descend from are marked, and
     * follow the commit that was stored before them. */
    struct runs runs;
    struct tracks tracks;     /* that were selected */
    struct string_list names; /* of their benchmarks, sorted; none if there was no glob */
    bool more;                /* the limit left some out */
};

/* Of only the latest `commits` that have a selected benchmark, unless that is 0. It is an error if
 * a filter matches nothing. */
bool run_list_init(struct run_list *run_list, struct store *store,
                   const struct history_filter *filter, size_t commits, struct error *err);
/* Adds the selected benchmarks to one of its runs, for run_drop_benchmarks() to free again. */
bool run_list_fill(const struct run_list *run_list, struct run *run, struct error *err);
/* Moves out, filled, every run that has a selected benchmark. */
bool run_list_take_all(struct run_list *run_list, struct runs *runs, struct error *err);
/* These drop the runs of every other commit. */
void run_list_keep_commit(struct run_list *run_list, const char *hash, bool clean_only);
bool run_list_keep_latest_clean_commit(struct run_list *run_list, struct error *err);
void run_list_release(struct run_list *run_list);

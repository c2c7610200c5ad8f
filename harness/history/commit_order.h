/* The order of stored commits as far as their runs tell it, without git. */
#pragma once

#include "core/run/run.h"

/* A run with no commit counts as a commit of its own. */
struct stored_commit {
    const char *hash;
    struct run **runs; /* in the order that they were given */
    size_t run_count;
    const char *parent; /* its first, or NULL */
    size_t rank;        /* its place in `oldest_first` */
};

struct commit_order {
    struct stored_commit *by_hash;
    struct stored_commit **oldest_first;
    size_t count;
    struct run **runs;
};

/* Each commit comes after its stored parents, and else where its first run does. It points into
 * `runs`, which are as store_list_runs() gives them. */
void commit_order_init(struct commit_order *commits, const struct runs *runs);
/* NULL if the hash is, or if no run has it. */
struct stored_commit *commit_order_find(const struct commit_order *commits, const char *hash);
void commit_order_release(struct commit_order *commits);

/* Thins old raw samples, down to those that decide each series' points. */
#pragma once

#include "harness/history/filter.h"

struct prune_request {
    struct history_filter filter;
    size_t kept_commits; /* the latest so many of each suite on each machine stay whole */
    const char *before;  /* only runs that started before this UTC time; NULL: any */
    bool dry_run;
};

struct prune_tally {
    uint64_t runs;    /* that lost any sample */
    uint64_t samples; /* that went */
};

/* It works in short transactions, so others can write meanwhile, and an interruption harms nothing.
 */
bool prune_samples(struct store *store, const struct prune_request *request,
                   struct prune_tally *tally, struct error *err);

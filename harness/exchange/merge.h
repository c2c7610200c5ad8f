/* Adds results from elsewhere to a history: in any order and any number of times, with one outcome.
 * Two copies of a run, which share an id, give the union of their benchmarks and the fuller copy of
 * each. It is an error if they disagree on the suite, the commit or the machine. */
#pragma once

#include "adapters/store/store.h"
#include "core/history/acceptance.h"
#include "core/verdict/result.h"

struct merge_tally {
    size_t added;       /* runs */
    size_t completed;   /* runs that were there, and gained something */
    size_t known;       /* runs that changed nothing */
    size_t acceptances; /* that were new, or newer */
};

/* A run needs an id, a suite and a machine name; other NULL texts are stored as "". A new run
 * whose `order` is 0 goes after all that is stored, so those of another tool's file keep their
 * order without being given parents. `acceptances` may be NULL. It adds to the tally, if there is
 * one. It is one transaction, or part of the caller's, which must then be rolled back if it fails.
 */
bool merge_add(struct store *store, const struct runs *runs, const struct acceptances *acceptances,
               struct merge_tally *tally, struct error *err);
/* Databases of any released format, which are only read, and result documents, told apart by their
 * content. Memory holds one run at a time. It is a long write. `shards`, unless NULL, has a place
 * for each path, which gets the file's result if that is a shard's. `tally` may be NULL. */
bool merge_add_files(struct store *store, const struct string_list *paths, struct result *shards,
                     struct merge_tally *tally, struct error *err);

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

/* Each of these adds to the tally, which may be NULL. It is one transaction, or part of the
 * caller's, which must then be rolled back if it fails. */

/* A run needs an id, a suite and a machine name; other NULL texts are stored as "". A new run
 * whose `order` is 0 goes after all that is stored, so those of another tool's file keep their
 * order without being given parents. `acceptances` may be NULL. */
bool merging_add(struct store *store, const struct runs *runs,
                 const struct acceptances *acceptances, struct merge_tally *tally,
                 struct error *err);
/* Databases of any released format, which are only read, and result documents, told apart by their
 * content. Memory holds one run at a time. */
bool merging_add_files(struct store *store, const struct string_list *paths,
                       struct merge_tally *tally, struct error *err);

/* One file. If it is the result of `run` or `compare`, that is left in `judged` too. */
bool merging_add_file(struct store *store, const char *path, struct result *judged,
                      struct merge_tally *tally, struct error *err);

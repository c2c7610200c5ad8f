/* Stored runs, in the order of their commits. */
#pragma once

#include "adapters/store/store.h"

struct chronicle_request {
    const char *repository;          /* NULL: commits keep the order in which they were stored */
    const struct string_list *globs; /* of benchmarks; none: all */
    const char *machine;             /* NULL: all */
    size_t commits;                  /* only the latest so many; 0: all */
};

/* Adds runs oldest first. Those that HEAD does not descend from are marked, and follow the run that
 * was stored before them. *more says whether the limit left any out. It is an error if the globs
 * or the machine match nothing. */
bool chronicle_load(struct store *store, const struct chronicle_request *request, struct runs *runs,
                    bool *more, struct error *err);

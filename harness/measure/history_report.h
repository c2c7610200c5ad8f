/* The stored history as one HTML page, which needs nothing beside it. */
#pragma once

#include "adapters/store/store.h"

/* Every field may be left zero. */
struct history_report_request {
    const char *repository;          /* NULL outside git */
    const char *tip;                 /* the revision whose first parents are shown; NULL: HEAD */
    const struct string_list *globs; /* of benchmarks; NULL or empty: all */
    const char *machine;             /* NULL: all */
    size_t commits;                  /* the latest so many; 0: all */
    const char *title;               /* NULL: the suites' names */
    const char *remote;              /* whose URL leads to the commits; NULL: the usual one */
    const char *commit_url; /* overrides that; {commit} stands for the hash, and "none" for no links */
};

/* A NULL `path` is standard output. A plain file is replaced whole or not at all, so it can be
 * served meanwhile. An empty history gives a page that says so. */
bool history_report_write(struct store *store, const struct history_report_request *request,
                          const char *path, struct error *err);

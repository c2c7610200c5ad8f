/* The stored benchmarks that a command's filters pick. */
#pragma once

#include "adapters/store/points.h"

/* Zeroed, it picks everything, in the stored order. */
struct history_filter {
    const char *repository;               /* whose ancestry orders the commits; may be NULL */
    const char *tip;                      /* the latest commit; NULL: HEAD, or what `watch` has
                                           * fetched, if that descends from it */
    const char *suite;                    /* with its variants; NULL: all */
    const char *variant;                  /* NULL: all */
    const char *machine;                  /* a name; NULL: all */
    const struct string_list *benchmarks; /* globs; NULL or none: all */
    const struct string_list *metrics;    /* likewise; it picks series, and not runs */
};

/* Adds them. It is an error, with a suggestion, if a filter leaves nothing. */
bool filter_tracks(struct store *store, const struct history_filter *filter, struct tracks *tracks,
                   struct error *err);
bool filter_has_suite(const struct history_filter *filter, const char *suite);
/* Whether it is of the suite, the variant and the machine. */
bool filter_has_run(const struct history_filter *filter, const struct run *run);
bool globs_admit(const struct string_list *globs, const char *name);

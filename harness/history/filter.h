/* The stored benchmarks that a command's filters pick. */
#pragma once

#include "adapters/store/points.h"

struct selection {
    const char *suite;                    /* NULL: all */
    const char *machine;                  /* a name; NULL: all */
    const struct string_list *benchmarks; /* globs; NULL or none: all */
};

/* Adds them. It is an error, with a suggestion, if a filter leaves nothing. */
bool selection_tracks(struct store *store, const struct selection *selection, struct tracks *tracks,
                      struct error *err);
/* Whether it is of the suite and the machine. */
bool selection_has_run(const struct selection *selection, const struct run *run);
bool globs_admit(const struct string_list *globs, const char *name);

/* Which benchmarks have been measured at a commit, and which were tried and failed. */
#pragma once

#include "adapters/store/store.h"

/* Where a benchmark has several runs at one commit, the greatest of these holds. */
enum measurement_state {
    MEASUREMENT_MISSING,
    MEASUREMENT_SET_ASIDE, /* missing, and not to be tried for now; never stored */
    MEASUREMENT_FAILED,
    MEASUREMENT_THROTTLED,
    MEASUREMENT_DONE,
};

/* With so many throttled runs and no other, a benchmark counts as failed. */
enum { MOST_THROTTLED_RUNS = 3 };

struct measured_commits_query {
    const char *suite;
    const struct machine *machine;
    struct string_list names;
    struct string_list definitions; /* one for each name; runs of another do not count, */
    struct string_list series;      /* unless they have its series; this may be empty */
};

/* Fills in one state for each name, from the clean runs at the commit. */
bool measured_commits_read(struct store *store, const struct measured_commits_query *query,
                           const char *commit, enum measurement_state *states, struct error *err);

/* Measures past commits, one at a time and away from the user's tree. A commit is stored whole or
 * not at all, so the database alone says where to resume. */
#pragma once

#include "adapters/store/measured_commits.h"
#include "harness/measure/sitting.h"

struct backfill {
    /* The caller's: */
    struct measure_context *context;
    const struct config *config;
    const char *repository;
    bool retry;          /* what failed, or was throttled, counts as missing */
    bool rebuild;        /* ignore cached builds */
    bool doubt_failures; /* a commit that fails is an error, and is not stored */
    /* Its own: */
    struct string_list commits; /* oldest first */
    struct measured_commits_query query;
    enum measurement_state *states; /* for each commit, a row of the config's benchmarks */
};

/* Takes over `commits`, such as those of git_range(), and reads what the database has of them. */
bool backfill_load(struct backfill *backfill, struct string_list *commits, struct error *err);
/* The row of the commit at `position`. */
enum measurement_state *backfill_row(const struct backfill *backfill, size_t position);
/* Whether any of its benchmarks is in that state. */
bool backfill_has(const struct backfill *backfill, size_t position, enum measurement_state state);
/* The commits of which that is true. */
size_t backfill_count(const struct backfill *backfill, enum measurement_state state);

/* The commit to measure next: the newest, then the oldest, then the middle of the widest gap.
 * False if none is missing. */
bool backfill_next(const struct backfill *backfill, size_t *position);
/* Measures the benchmarks that the commit lacks or had throttled, stores the run, and adds it to
 * `runs`. A commit that does not build is a result like any other. */
bool backfill_measure(struct backfill *backfill, size_t position, struct runs *runs,
                      struct error *err);
/* Leaves the commit out of backfill_next(), until the next load. */
void backfill_set_aside(struct backfill *backfill, size_t position);
/* SIZE_MAX if the commit is not among them. */
size_t backfill_position(const struct backfill *backfill, const char *commit);
void backfill_release(struct backfill *backfill);

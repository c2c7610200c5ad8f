/* The stored runs that can serve as a revision's baseline, ordered by ancestry, never by clock. */
#pragma once

#include "adapters/git/git.h"
#include "adapters/store/store.h"

/* A benchmark that is absent or unusable in this many runs in a row is sought no further. */
enum { ANCESTORS_MOST_MISSES = 200 };

struct ancestors {
    struct runs stored;
    struct run **nearest_first; /* into `stored` */
    size_t count;
    struct acceptances acceptances;
    /* For each of those, the runs at its commit or after; 0 if it is no ancestor. */
    size_t *runs_since;
    /* A commit, nearer than all those runs, whose own run turned out to be dirty; or NULL. */
    const char *spoiled;
    bool shallow; /* there are stored runs, and the clone ends before its history does */
};

/* Clean runs of the suite on the machine, at the ancestors of `revision`: along first parents, or
 * if none of those was measured, along any. The commit itself is one if `inclusive`. */
bool ancestors_init(struct ancestors *ancestors, struct store *store, const char *repository,
                    const struct revision *revision, bool inclusive, const struct run *like,
                    struct error *err);
void ancestors_release(struct ancestors *ancestors);

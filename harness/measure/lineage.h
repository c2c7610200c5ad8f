/* The stored runs that can serve as a revision's baseline, ordered by ancestry, never by clock. */
#pragma once

#include "adapters/git/git.h"
#include "adapters/store/store.h"

struct lineage {
    struct runs stored;
    struct run **nearest_first; /* into `stored` */
    size_t count;
    struct acceptances acceptances;
    size_t *
        runs_since; /* for each of those, the runs at its commit or after; 0 if it is no ancestor */
    bool shallow;   /* there are stored runs, and the clone ends before its history does */
};

/* Clean runs of the suite on the machine, at the ancestors of `revision`: along first parents, or
 * if none of those was measured, along any. The commit itself is one if `inclusive`. */
bool lineage_init(struct lineage *lineage, struct store *store, const char *repository,
                  const struct revision *revision, bool inclusive, const struct run *like,
                  struct error *err);
void lineage_release(struct lineage *lineage);

/* One benchmark's sittings along a lineage. */
struct past {
    struct run sittings; /* only its benchmarks are used */
    size_t *places;      /* of their runs in the lineage */
};

bool past_load(struct past *past, struct store *store, const struct lineage *lineage,
               const struct benchmark *now, struct error *err);
/* For each of the metrics of `now`, the number of sittings since its last step, as `changes` finds
 * it or an acceptance names it; or 0. */
bool past_count_since_step(const struct past *past, struct store *store,
                           const struct lineage *lineage, const struct benchmark *now,
                           size_t *since, struct error *err);
void past_release(struct past *past);

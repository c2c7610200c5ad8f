/* What the judge needs to know of one benchmark along a lineage. */
#pragma once

#include "harness/baseline/ancestors.h"
#include "harness/judge/history.h"

struct past {
    struct run sittings;        /* only its benchmarks are used; nearest first */
    size_t *places;             /* of their runs in the lineage */
    struct history_cue *cues;   /* one for each metric that is judged */
    const char *nearest_commit; /* with a sitting that can serve, or NULL */
    size_t usable;              /* the sittings or commits that can */
    /* The nearest run in which it worked, however it was defined or built then; or NULL. */
    const struct run *latest;
};

bool past_load(struct past *past, struct store *store, const struct lineage *lineage,
               const struct benchmark *now, const char *toolchain, struct error *err);
void past_release(struct past *past);

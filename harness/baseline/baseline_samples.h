/* What the judge needs to know of one benchmark at its ancestors. */
#pragma once

#include "harness/baseline/ancestors.h"
#include "harness/judge/history.h"

struct baseline_samples {
    struct run sittings;           /* only its benchmarks are used; nearest first */
    size_t *places;                /* of their runs among the ancestors */
    struct recent_medians *recent; /* one for each metric that is judged */
    const char *nearest_commit;    /* with a sitting that can serve, or NULL */
    size_t usable;                 /* the sittings or commits that can */
    /* The nearest run in which it worked, however it was defined or built then; or NULL. */
    const struct run *latest;
};

bool baseline_samples_load(struct baseline_samples *samples, struct store *store,
                           const struct ancestors *ancestors, const struct benchmark *now,
                           const char *toolchain, struct error *err);
void baseline_samples_release(struct baseline_samples *samples);

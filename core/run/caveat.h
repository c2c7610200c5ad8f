/* A reason to doubt a number. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/alloc.h"

#define CAVEAT_OUTLIERS "outliers"
#define CAVEAT_DRIFT "drift"
#define CAVEAT_TWO_CLUSTERS "two-clusters"
#define CAVEAT_SURVIVORS "survivors"
#define CAVEAT_NOT_TRACED "not-traced"
#define CAVEAT_DATA_DIFFERS "data-differs"
#define CAVEAT_NOT_PINNED "not-pinned"
#define CAVEAT_NOT_TUNED "not-tuned"
#define CAVEAT_RANDOM_LAYOUT "random-layout"
#define CAVEAT_ONE_LAYOUT "one-layout"
#define CAVEAT_MEMORY_FLOOR "memory-floor"
#define CAVEAT_CLEANUP_FAILED "cleanup-failed"
#define CAVEAT_IDENTICAL_BUILDS "identical-builds"
#define CAVEAT_BASE_FAILED "base-failed"
#define CAVEAT_BASE_REPLACED "base-replaced"
#define CAVEAT_ADDED "added"
#define CAVEAT_TOOLCHAIN "toolchain"
#define CAVEAT_REDEFINED "redefined"
#define CAVEAT_UNSETTLED "unsettled"
#define CAVEAT_OVER_BUDGET "over-budget"
#define CAVEAT_UNCONFIRMED "unconfirmed"
#define CAVEAT_NOT_MEASURED "not-measured"
#define CAVEAT_HARNESS "harness"
#define CAVEAT_INTERRUPTED "interrupted"
#define CAVEAT_THROTTLED "throttled" /* never a regression, and never a baseline */
#define CAVEAT_LOST_SAMPLES "lost-samples"
#define CAVEAT_FEW_SAMPLES "few-samples"
#define CAVEAT_NO_SOURCE "no-source"
#define CAVEAT_NO_SYMBOLS "no-symbols"
#define CAVEAT_UNLIKE_PROFILES "unlike-profiles"

struct caveat {
    char *kind; /* a string, so that kinds from a later version survive being stored */
    char *message;
};

struct caveats {
    struct caveat *items;
    size_t count;
};

/* Adds nothing if the same caveat is there already. */
void caveats_add(struct caveats *caveats, const char *kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool caveats_has(const struct caveats *caveats, const char *kind);
void caveats_remove(struct caveats *caveats, const char *kind);
void caveats_release(struct caveats *caveats);

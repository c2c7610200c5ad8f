/* One kind of profile file. Each has a row in PROFILE_FORMATS. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/profile/profile.h"

#define CAVEAT_PERHAPS_CUT "perhaps-cut"
/* Events of GHC's files, beside METRIC_ALLOCATED and METRIC_CALLS. */
#define GHC_TIME "time"
#define GHC_HEAP "heap"

struct profile_format {
    bool binary; /* it may hold NUL bytes */
    /* By its start alone, so that a cut file still gets its own reader's message. */
    bool (*recognises)(const struct text *content);
    /* `event` chooses among the costs that the file holds; NULL is the usual one. A reader with
     * one cost ignores it. The error need not name the file. */
    bool (*read)(const struct text *content, const char *event, struct profile *profile,
                 struct error *err);
};

/* The least particular comes last. */
// clang-format off
#define PROFILE_FORMATS(FORMAT)                                                                    \
    FORMAT("GHC's .prof", ghc_prof_format)                                                         \
    FORMAT("GHC's .hp", ghc_heap_format)                                                           \
    FORMAT("a gperftools CPU profile", gperftools_format)                                          \
    FORMAT("cachegrind's output", cachegrind_format)                                               \
    FORMAT("perf script text", perf_script_format)                                                 \
    FORMAT("folded stacks", folded_format)
// clang-format on
#define PROFILE_DECLARE(title, format) extern const struct profile_format format;
PROFILE_FORMATS(PROFILE_DECLARE)

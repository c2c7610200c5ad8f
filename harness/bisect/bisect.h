/* Finds the commit that changed a benchmark, by fresh paired measurements. */
#pragma once

#include "core/verdict/bisect_result.h"
#include "harness/measure/sitting.h"

struct bisect_request {
    const struct config *config;
    const char *repository;
    const char *good; /* full hashes; the one is an ancestor of the other */
    const char *bad;
    const bool *chosen;         /* the benchmarks to look among, as in a sitting */
    const char *metric;         /* NULL: any that is gated */
    bool sought[VERDICT_COUNT]; /* of failed, regression and improvement; the worst is followed */
    bool first_parent;          /* a merge is a culprit, and its branch is not searched */

    /* Optional. Says whether a commit is worth building for the benchmark at that position. */
    bool (*admit)(void *context, const char *commit, size_t benchmark, bool *admitted,
                  struct error *err);
    void *context;
};

bool bisect_run(struct measure_context *context, const struct bisect_request *request,
                struct bisect_result *bisected, struct error *err);

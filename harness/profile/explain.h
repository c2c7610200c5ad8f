/* Profiles both sides of each benchmark that regressed, to find the functions that account for it.
 */
#pragma once

#include "harness/measure/runner.h"
#include "harness/measure/sitting.h"

enum explain_occasion {
    EXPLAIN_NEVER,
    EXPLAIN_REGRESSED,
    EXPLAIN_CHANGED, /* regressed, even if that is accepted, or improved */
    EXPLAIN_ALWAYS,
};

struct explain_request {
    enum explain_occasion occasion;
    struct sampling sampling;
    char *error;        /* why there is no sampler, or NULL */
    bool sampler_named; /* else it may give way to one that suits the regressed metric */
    bool keeps_pictures;
    double budget_s;    /* 0: each benchmark's own */
    char *graph_prefix; /* of the flame graphs' paths; NULL saves none */
};

/* `result` has the sitting's runs and verdicts. What cannot be explained says why in its
 * explanation, and spoils no verdict. A zeroed request asks for nothing. */
void explain_sitting(const struct measure_context *context, const struct sitting *sitting,
                     const struct explain_request *request, struct result *result);
void explain_request_release(struct explain_request *request);

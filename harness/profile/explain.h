/* Explains each metric that regressed, by the functions that account for it. */
#pragma once

#include "harness/measure/sitting.h"
#include "harness/profile/sampler_for_metric.h"

enum explain_occasion {
    EXPLAIN_NEVER,
    EXPLAIN_REGRESSED,
    EXPLAIN_CHANGED, /* regressed, even if that is accepted, or improved */
    EXPLAIN_ALWAYS,
};

/* Zeroed, it asks for nothing. */
struct explain_request {
    enum explain_occasion occasion;
    struct sampler_wish wish;
    const char *repository; /* for the diff between the sides; or NULL */
    bool keeps_pictures;
    double budget_s;    /* for each explanation; 0: its benchmark's own */
    char *graph_prefix; /* of the flame graphs' paths; NULL saves none */
};

/* Adds explanations of `comparisons` to `result`, and their causes to the heads among `runs`, which
 * are the sitting's. What cannot be explained says why, and spoils no verdict. */
void explain_comparisons(const struct measure_context *context, const struct sitting *sitting,
                         const struct explain_request *request, struct run *runs,
                         const struct comparisons *comparisons, struct result *result);
/* The same for the result's own runs and verdicts. It adds the causes to the stored runs too. */
void explain_sitting(const struct measure_context *context, const struct sitting *sitting,
                     const struct explain_request *request, struct result *result);
void explain_request_release(struct explain_request *request);

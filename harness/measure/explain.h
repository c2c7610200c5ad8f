/* Profiles both sides of each benchmark that regressed, to find the functions that account for it.
 */
#pragma once

#include "harness/measure/lane.h"
#include "harness/measure/sitting.h"

struct explain_request {
    struct sampling sampling;
    bool sampler_named; /* else it may give way to one that suits the regressed metric */
    bool always;        /* explain every benchmark, whatever its verdict */
    double budget_s;    /* 0: each benchmark's own */
    char *graph_prefix; /* of the flame graphs' paths; NULL saves none */
};

/* `result` has the sitting's runs and verdicts. What cannot be explained says why in its
 * explanation, and spoils no verdict. A request with no sampler asks for nothing. */
void explain_sitting(const struct bench *bench, const struct sitting *sitting,
                     const struct explain_request *request, struct result *result);
void explain_request_release(struct explain_request *request);

/* Judges a run against the history behind it, and confirms what looks suspicious. */
#pragma once

#include "harness/baseline/ancestors.h"
#include "harness/profile/explain.h"

struct baseline_request {
    const struct config *config;
    const char *repository;
    const struct revision *revision; /* that was measured */
    const struct ancestors *ancestors;
    bool whole_suite; /* no filter was given, so a benchmark that is absent has been removed */
    bool confirm;
    bool distrusted; /* the checkout changed under the run, so only confirming can judge the commit
                      */
    bool rebuild;
    const struct string_list *accept_flags; /* of --accept; may be NULL */
    const struct explain_request *explain;  /* of what is confirmed; may be NULL */
    size_t other_heads;                     /* with which it shares the allowance of false alarms */
};

/* Adds the comparisons, and the runs that confirming measured, to `result`. Regressions that an
 * acceptance covers are marked as accepted. If confirming is refused, and nothing has failed or
 * regressed without it, that is the error. */
bool baseline_judge(struct measure_context *context, const struct baseline_request *request,
                    struct run *run, struct result *result, struct error *err);

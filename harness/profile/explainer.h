/* Profiles both sides of one benchmark with one sampler, until a metric's change is accounted for.
 */
#pragma once

#include "harness/profile/edits.h"
#include "harness/profile/explain.h"

struct explainer_job {
    const struct measure_context *context;
    const struct explain_request *request;
    struct sitting pair;          /* the base, and one head */
    const struct benchmark *base; /* their records; this may be NULL */
    struct benchmark *head;
    struct edits *edits;
};

/* Fills in an explanation that so far says only what it is of. Its graphs get other names than
 * those that `earlier` has. */
void explainer_run(const struct explainer_job *job, const struct changed_metric *changed,
                   const struct sampler_choice *choice, const struct result *earlier,
                   struct explanation *explanation);

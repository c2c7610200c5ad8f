/* Time slices can be too noisy for a parallel program's CPU time. Its tandem rounds are then split:
 * those in slices give wall time alone, and those on one CPU give all the rest. */
#pragma once

#include "harness/judge/stopping_rule.h"
#include "harness/measure/runner.h"

struct split_tandem {
    enum { SPLIT_UNTRIED, SPLIT_ON_TRIAL, SPLIT_IN_USE, SPLIT_UNFIT } state;
    bool sliced;        /* the latest round */
    size_t wall_rounds; /* before it */
    size_t cpu_rounds;
};

/* Before a tandem round of sides that run in slices. Sets `sliced`, and returns how many rounds of
 * that kind there have been. */
size_t split_tandem_plan(struct split_tandem *split, const struct stopping_rule *stopping,
                         struct runner *runners, size_t count);
/* After it, or its failure: keeps the samples that it was for. Returns true if the split began with
 * it. */
bool split_tandem_review(struct split_tandem *split, const struct runner *runners, size_t count,
                         bool failed);
/* Drops what the latest round added. */
void split_tandem_forget(const struct split_tandem *split, struct benchmark *record);

/* What comes back from the nodes: each result is stored as it comes, and all are judged as one. */
#pragma once

#include "harness/cli/invocation.h"
#include "harness/cluster/job_array.h"

struct submit_results {
    struct invocation *invocation;
    const struct parcel *parcel;
    bool backfills;
    struct result *shards; /* by their number, so that the report's order is not left to chance */
    size_t shard_count;
    struct result whole;
};

/* Set the first three fields first. */
struct fanout_receiver submit_results_receiver(struct submit_results *results, size_t shards);
/* Once every shard has finished: reports, notifies and sets the exit status. */
bool submit_results_conclude(struct submit_results *results, struct error *err);
void submit_results_release(struct submit_results *results);

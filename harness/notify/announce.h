/* Tells the webhooks: the `notify` entries of the invocation's config, and --webhook.
 *
 * A message goes into the outbox of the invocation's store before it is first tried, and stays
 * until it is delivered. With no store it is posted but not kept. A post that fails only warns.
 * Under --no-notify or --shard these do nothing. */
#pragma once

#include "core/verdict/result.h"
#include "harness/cli/invocation.h"

/* For before measuring. A malformed --webhook is an error. A variable that is unset or malformed
 * only warns, because CI gives a fork's job no secrets. */
bool announce_prepare(struct invocation *invocation, struct error *err);

/* Tells each webhook whose `when` asks for it, unless it has heard of these steps already. Sends
 * what was waiting too. output_conclude() calls this. */
void announce_result(struct invocation *invocation, const struct result *result);

/* A step in history, traced to where it came in. */
struct traced_step {
    /* The comparisons across the step. Its last run gives the suite and machine, and needs no
     * benchmarks. */
    const struct result *result;
    const char *commit;  /* the culprit, or the first that is known to have the step */
    const char *subject; /* may be NULL */
    const char *after;   /* NULL if `commit` alone is to blame; else the last without the step */
};

/* As announce_result(), but a webhook hears once of a suite, machine, benchmark, verdict and
 * commit, whatever its `when`, so this may be called again after a crash or on every pass. True
 * once the step is safely recorded, delivered or not; false only if the database failed. */
bool announce_step(struct invocation *invocation, const struct traced_step *step,
                   struct error *err);

/* Sends what is waiting, and is cheap if nothing is. Gives the number of messages still waiting. */
size_t announce_waiting(struct invocation *invocation);

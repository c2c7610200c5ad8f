/* The flags that say how to sample, which `profile` and --explain share. */
#pragma once

#include "harness/cli/invocation.h"
#include "harness/measure/runner.h"

/* Fills in the request. */
bool sampling_flags_read(const struct options *options, struct sampler_request *request,
                         struct error *err);
/* Fills in the sampler too, and warns if it is not the best that there is. `usual`, which may
 * be NULL, is the sampler where --sampler names none. */
bool sampling_flags_choose(struct invocation *invocation, const char *usual,
                           struct sampling *sampling, struct error *err);

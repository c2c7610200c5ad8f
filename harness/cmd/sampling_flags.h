/* The flags that say how to sample, which `profile` and --explain share. */
#pragma once

#include "harness/cmd/invocation.h"
#include "harness/measure/lane.h"

/* Leaves *value alone if the flag was not given. */
bool flag_integer(const struct options *options, int flag, int minimum, int maximum, int *value,
                  struct error *err);
/* Fills in the request. */
bool sampling_flags_read(const struct options *options, struct sampler_request *request,
                         struct error *err);
/* Fills in the sampler too, and warns if it is not the best that there is. `usual`, which may
 * be NULL, is the sampler where --sampler names none. */
bool sampling_flags_choose(struct invocation *invocation, const char *usual,
                           struct sampling *sampling, struct error *err);

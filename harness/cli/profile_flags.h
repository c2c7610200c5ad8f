/* The flags that say how to sample, for `profile` and --explain, and what to explain. */
#pragma once

#include "harness/cli/invocation.h"

/* Fills in the request. */
bool profile_flags_request(const struct options *options, struct sampler_request *request,
                           struct error *err);
/* Fills in the sampler too, and warns if it is not the best that there is. `usual`, which may
 * be NULL, is the sampler where --sampler names none. */
bool profile_flags_sampler(struct invocation *invocation, const char *usual,
                           struct sampling *sampling, struct error *err);
/* Fills in the invocation's `explain`, which asks for nothing without --explain, unless the
 * report's format has room for flame graphs. */
bool profile_flags_explain(struct invocation *invocation, struct error *err);
/* The same for a command that no format makes profile unasked. */
bool profile_flags_explain_if_asked(struct invocation *invocation, struct error *err);

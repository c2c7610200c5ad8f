/* Gets the profile that `profile` is asked for: of a benchmark, of a command, or from a file. */
#pragma once

#include "core/profile/profile.h"
#include "harness/cli/invocation.h"

/* A build or command that fails sets the invocation's status, and what it left is kept; so is what
 * was sampled before a signal. The caller frees *title. */
bool profile_source_get(struct invocation *invocation, struct profile *profile, char **title,
                        struct error *err);

/* Gets the profile that `profile` is asked for: of a benchmark, of a command, or from a file. */
#pragma once

#include "core/profile/profile.h"
#include "harness/cli/invocation.h"
#include "harness/revisions/revisions.h"

/* A build or command that fails sets the invocation's status, and what it left is kept; so is what
 * was sampled before a signal. The caller frees *title. A variant's build stays in `built`, for
 * its sources and programs to be read. */
bool profile_source_get(struct invocation *invocation, struct built_sides *built,
                        struct profile *profile, char **title, struct error *err);

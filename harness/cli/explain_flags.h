/* What --explain and its companions ask of `compare` and `versus`. */
#pragma once

#include "harness/cli/invocation.h"

/* Fills in the invocation's `explain`, which asks for nothing without --explain, unless the
 * report's format has room for flame graphs. */
bool explain_flags_read(struct invocation *invocation, struct error *err);

/* What --explain and its companions ask of `compare` and `versus`. */
#pragma once

#include "harness/cmd/invocation.h"

/* Fills in the invocation's `explain`, whose sampler stays NULL without --explain. */
bool explain_flags_read(struct invocation *invocation, struct error *err);

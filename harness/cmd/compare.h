/* What the operands of `compare` mean. */
#pragma once

#include "harness/cli/invocation.h"

/* After invocation_locate(). */
bool compare_resolve_sides(const struct invocation *invocation, struct revision *base,
                           struct revision *head, struct error *err);

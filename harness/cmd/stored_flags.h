/* What the commands that go through the stored runs share. */
#pragma once

#include "harness/cmd/invocation.h"

/* Finds the repository, if there is one, and opens the history, which must exist. */
bool stored_flags_open(struct invocation *invocation, enum store_access access, struct error *err);
/* Leaves *count as it is if the flag was not given. `what` completes "--NAME must be". */
bool stored_flags_count(const struct invocation *invocation, int flag, const char *name,
                        const char *what, size_t *count, struct error *err);
/* Adds the operands and the filters. */
void stored_flags_globs(const struct invocation *invocation, struct string_list *globs);

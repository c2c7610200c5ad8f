/* What the commands that go through the stored runs share. */
#pragma once

#include "harness/cli/invocation.h"

/* Finds the repository, if there is one, and opens the history, which must exist. */
bool stored_flags_open(struct invocation *invocation, enum store_access access, struct error *err);
/* One of `known`, else what git makes of it, else `shortest` or more characters that start just
 * one of `known`: an imported commit, or one that was rebased away, is known only to the database.
 * The caller frees it. */
char *stored_flags_commit(const struct invocation *invocation, const char *typed,
                          const struct string_list *known, size_t shortest, struct error *err);
/* Those of --threshold alone, which `config` then owns. */
const struct thresholds *stored_flags_thresholds(const struct options *options,
                                                 struct config *config, struct error *err);
/* Warns of each that names none of `metrics`. */
void stored_flags_doubt_thresholds(struct invocation *invocation,
                                   const struct thresholds *thresholds,
                                   const struct string_list *metrics);
/* Adds the operands and the filters. */
void stored_flags_globs(const struct invocation *invocation, struct string_list *globs);

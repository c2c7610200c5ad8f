/* What `changes` and `accept` share: which series they are about, and how they answer. */
#pragma once

#include "harness/cli/invocation.h"
#include "harness/history/step_finder.h"

/* Opens the history, which must exist, and reads the config if there is one. Leaves `globs`, `head`
 * and `thresholds` to the caller. */
bool step_flags_read(struct invocation *invocation, enum store_access access,
                     struct step_survey *survey, struct error *err);
/* Sets the invocation's format, which must be for people or else among `others`. */
bool step_flags_choose_format(struct invocation *invocation, const char *others, struct error *err);
/* Ends the answer with one line end, and writes it. */
bool step_flags_write(const struct invocation *invocation, struct text *out, struct error *err);

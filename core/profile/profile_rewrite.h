/* Changes a finished profile as the user asks, whatever its source. */
#pragma once

#include "core/profile/function_name.h"

/* Functions that get the same name become one. Each stack keeps its innermost `max_stack` frames,
 * or all if that is 0. `renamer` may be NULL. */
void profile_rewrite(struct profile *profile, const struct renamer *renamer, size_t max_stack);
/* Multiplies every cost. */
void profile_scale(struct profile *profile, double factor);

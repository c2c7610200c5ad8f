/* What a difference between two files' sizes needs beyond that between two programs' costs. */
#pragma once

#include "core/profile/explanation.h"
#include "core/profile/profile.h"

/* `explanation` has the plain difference of the two profiles, which are as size_profile.h says.
 * Adds the sections that changed, and keeps of the rest what can be a cause. */
void size_diff_refine(const struct profile *base, const struct profile *head,
                      struct explanation *explanation);

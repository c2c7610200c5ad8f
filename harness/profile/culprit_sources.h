/* Leads from an explanation's functions to their source: the lines that gained, and the diff. */
#pragma once

#include "core/profile/explanation.h"
#include "core/profile/function_name.h"
#include "harness/profile/edits.h"

/* `profiles` are the base's and the head's, from which it was made. `renamer` may be NULL. */
void culprit_sources_add(struct explanation *explanation, const struct profile *profiles,
                         const struct renamer *renamer, struct edits *edits);

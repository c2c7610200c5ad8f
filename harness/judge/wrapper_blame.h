/* A function that allocates for several callers, and as much as before for most of them, has not
 * changed: it is a wrapper, which does what it is asked. */
#pragma once

#include "core/profile/explanation.h"
#include "core/profile/function_name.h"

/* Moves each such function's change to the callers that it is for, and leaves the changes in no
 * order. The profiles are the base's and the head's, from which the explanation was made. */
void wrapper_blame_callers(const struct profile *base, const struct profile *head,
                           const struct renamer *renamer, struct explanation *explanation);

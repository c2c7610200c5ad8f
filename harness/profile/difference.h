/* What changed between two finished profiles, which may be in different units. */
#pragma once

#include "core/base/error.h"
#include "harness/judge/profile_diff.h"

/* It may scale either. `normalize` compares shares, and not costs. */
bool difference_find(struct profile *base, struct profile *head, bool normalize,
                     struct explanation *explanation, struct error *err);

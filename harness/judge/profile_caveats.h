/* Reasons to doubt a profile, whatever its source. */
#pragma once

#include "core/profile/profile.h"

/* Adds a caveat for samples that were lost, and for too few. */
void caveats_check_profile(struct profile *profile);
/* Adds each of the sides' caveats, and says whose it is unless both have it. */
void caveats_of_both_profiles(const struct profile *base, const struct profile *head,
                              struct caveats *caveats);

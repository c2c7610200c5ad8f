/* Adds one profile to another. */
#pragma once

#include "core/profile/profile.h"

/* Spots and moments are left out. Spans and censuses, which belong to one run's clock, are those
 * of the first part that has any. */
void profile_add(struct profile *sum, const struct profile *part);

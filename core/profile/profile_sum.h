/* Adds one profile to another. */
#pragma once

#include "core/profile/profile.h"

/* Spans and snapshots, which belong to one run's clock, are those of the first part that has any.
 */
void profile_add(struct profile *sum, const struct profile *part);
/* Only the address costs. `functions` gives the position in `sum` of each of the part's. */
void profile_add_address_costs(struct profile *sum, const struct profile *part,
                               const size_t *functions);

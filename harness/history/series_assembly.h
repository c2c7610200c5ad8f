/* Turns what runs saw of one benchmark into its series. */
#pragma once

#include "adapters/store/points.h"

/* Adds the series, by metric and then oldest first. `origin` gives their suite, machine and
 * benchmark. Rows whose commit is SIZE_MAX are left out, and the rest are reordered. */
void series_assemble(struct point_rows *point_rows, const struct series_key *origin,
                     struct series_list *list);

/* Puts the sides of a comparison in order. */
#pragma once

#include "core/verdict/result.h"

/* Makes the rankings of a result that has been judged, if it has more than two sides, and notes
 * the ranks in its comparisons, whose order it changes. */
void rank_sides(struct result *result);

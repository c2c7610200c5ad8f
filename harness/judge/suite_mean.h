/* The summary over a suite: the geometric mean of the changes, for each head and metric. */
#pragma once

#include "core/verdict/result.h"

/* Replaces the result's summary. It follows from the comparisons alone, once acceptances have been
 * applied to them. A part of a sharded suite gets none. */
void suite_means_judge(struct result *result);

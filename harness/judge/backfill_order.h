/* The order in which to measure a line of commits, so that stopping at any time leaves them evenly
 * covered. It depends only on what is left, so it resumes by itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The last, then the first, then the middle of the longest run that is `missing`, and of equal runs
 * the latest. False if none is missing. */
bool spacing_next(const bool *missing, size_t count, size_t *position);

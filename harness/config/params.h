/* A benchmark's `params`: a matrix of values, and one combination of them at a time. */
#pragma once

#include "core/base/text.h"
#include "harness/config/document.h"

enum { PARAMS_MAX = 32 };

/* Zeroed, it has one combination, in which nothing expands. */
struct params {
    const struct node *map;
    size_t chosen[PARAMS_MAX];
};

/* Checks and borrows the node, which may be NULL, and starts at the first combination. */
bool params_init(struct params *params, const struct node *node, struct error *err);
/* How many combinations there are, or some number above `limit`. */
size_t params_combinations(const struct params *params, size_t limit);
/* The last param varies fastest. False after the last combination. */
bool params_advance(struct params *params);

/* Appends `pattern` with each declared {name} replaced; what is put in is not looked at again.
 * False as soon as the text is longer than `limit`. */
bool params_expand(const struct params *params, const char *pattern, size_t limit,
                   struct text *text);
/* A param with several values that `pattern` does not mention, or NULL. */
const char *params_missing_from(const struct params *params, const char *pattern);

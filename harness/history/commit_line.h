/* Lays stored commits out along one line: git's first parents, and what git does not know. */
#pragma once

#include "harness/history/filter.h"

/* `positions` has room for each of `runs`, and gets its commit's place in the line, or SIZE_MAX. */
bool commit_line_lay_out(const struct history_filter *filter, const struct runs *runs,
                         struct commit_line *line, size_t *positions, struct error *err);

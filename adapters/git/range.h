/* Stretches of history, as lists of full hashes with the oldest first. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

/* Along first parents. `range` is A..B, which leaves A out, or a revision with all before it.
 * Only the newest `limit` are added, unless that is 0. */
bool git_range(const char *root, const char *range, size_t limit, struct string_list *commits,
               struct error *err);
/* The same range in full hashes, for the caller to free. */
char *git_range_pin(const char *root, const char *range, struct error *err);

/* From `ancestor` to `commit`, with both. Each is a parent of the next, and the first parent
 * wherever that leads to `ancestor`. */
bool git_path_between(const char *root, const char *ancestor, const char *commit,
                      struct string_list *commits, struct error *err);

/* The line of commits along which a history is shown. */
#pragma once

#include "core/base/error.h"
#include "core/history/series.h"

/* The hash of `name`. With no name: of the latest commit that `watch` has fetched, if that descends
 * from HEAD, else of HEAD, else NULL. The caller frees it. */
bool git_line_tip(const char *root, const char *name, char **tip, struct error *err);
/* Adds `tip` and its first parents, oldest first. */
bool git_first_parents(const char *root, const char *tip, struct commit_line *line,
                       struct error *err);
/* Adds every commit that `tip` or any ref leads to, and sorts the list. */
bool git_all_commits(const char *root, const char *tip, struct string_list *commits,
                     struct error *err);
/* Adds the tags of the line's commits, the highest version first. */
bool git_line_tags(const char *root, const struct commit_line *line, struct line_tags *tags,
                   struct error *err);

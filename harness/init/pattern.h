/* Perl-style patterns, in which ^ and $ match at each line. A NULL text matches none. */
#pragma once

#include "core/base/string_list.h"

bool pattern_matches(const char *text, const char *pattern_format, ...) PRINTF_LIKE(2, 3);
/* The first group of the first match, for the caller to free; or NULL. */
char *pattern_find(const char *text, const char *pattern);
/* Adds the first group of each match. */
void pattern_find_all(const char *text, const char *pattern, struct string_list *found);
/* Adds the items that match. */
void pattern_filter(const struct string_list *items, const char *pattern,
                    struct string_list *matching);
/* With `replacement`, as it is, in place of each match. The caller frees it. */
char *pattern_replace(const char *text, const char *pattern, const char *replacement);

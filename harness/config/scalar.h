/* Numbers and words as people type them, in any letter case and whatever the locale. */
#pragma once

#include <stdbool.h>

/* Each gives false, and stores nothing, unless the whole text is such a value. */
bool scalar_integer(const char *text, int minimum, int maximum, int *value);
bool scalar_boolean(const char *text, bool *value);
/* 500ms, 60s, 1m30s, 1.5h, or bare seconds. */
bool scalar_duration(const char *text, double *seconds);
/* 500MB, 2 GiB or 2G, which is the same; 0 needs no unit. */
bool scalar_size(const char *text, double *bytes);
/* "1.5%" gives 0.015, and so does "1.5" unless the sign is required. */
bool scalar_percent(const char *text, bool sign_required, double *fraction);

/* off, no, false or none. */
bool scalar_is_off(const char *text);
/* The index of the word in a list that ends in NULL, or -1. */
int scalar_choice(const char *text, const char *const *words);
/* Letters, digits, '_' and any of `also`, with a letter or '_' first. */
bool scalar_is_identifier(const char *text, const char *also);
/* Not blank, and free of control characters. */
bool scalar_is_label(const char *text);

/* An owned list of strings. Zeroed, it is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/alloc.h"

struct string_list {
    char **items; /* ends in NULL once it holds anything, so it can serve as an argv */
    size_t count;
};

void string_list_add(struct string_list *list, const char *string);
void string_list_add_owned(struct string_list *list, char *string);
void string_list_printf(struct string_list *list, const char *format, ...) PRINTF_LIKE(2, 3);
void string_list_extend(struct string_list *list, const struct string_list *more);
/* Adds the non-empty pieces between separators, which may be NUL. */
void string_list_split(struct string_list *list, const char *bytes, size_t length, char separator);
bool string_list_contains(const struct string_list *list, const char *string);
/* Whether any item is the string itself, or a glob that matches it. */
bool string_list_matches(const struct string_list *globs, const char *string);
/* Sorts by bytes and drops repeats, as string_list_find_sorted() needs. */
void string_list_sort_unique(struct string_list *list);
char **string_list_find_sorted(const struct string_list *list, const char *string);
/* The caller frees the result. */
char *string_list_join(const struct string_list *list, const char *separator);
void string_list_release(struct string_list *list);

/* For lists of NAME=VALUE, such as an environment. */
void string_list_assign(struct string_list *list, const char *name, const char *value);
void string_list_assign_all(struct string_list *list, const struct string_list *assignments);
void string_list_unassign(struct string_list *list, const char *name);
const char *string_list_value(const struct string_list *list, const char *name);

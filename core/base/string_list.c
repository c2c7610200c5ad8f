#include "core/base/string_list.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

void string_list_add_owned(struct string_list *list, char *string)
{
    *ARRAY_PUSH(list->items, list->count) = string;
    list->items = alloc_room_for_one(list->items, list->count, sizeof *list->items);
}

void string_list_add(struct string_list *list, const char *string)
{
    string_list_add_owned(list, alloc_string(string));
}

void string_list_printf(struct string_list *list, const char *format, ...)
{
    FORMATTED(string, format);
    string_list_add(list, string);
}

void string_list_extend(struct string_list *list, const struct string_list *more)
{
    FOR_EACH (item, more->items, more->count)
        string_list_add(list, *item);
}

void string_list_split(struct string_list *list, const char *bytes, size_t length, char separator)
{
    for (size_t start = 0; start < length;) {
        const char *end = memchr(bytes + start, separator, length - start);
        size_t piece = end ? (size_t)(end - bytes) - start : length - start;
        if (piece)
            string_list_add_owned(list, alloc_substring(bytes + start, piece));
        start += piece + 1;
    }
}

bool string_list_contains(const struct string_list *list, const char *string)
{
    FOR_EACH (item, list->items, list->count)
        if (string_equal(*item, string))
            return true;
    return false;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void string_list_sort_unique(struct string_list *list)
{
    if (!list->count)
        return;
    SORT(list->items, list->count, by_bytes);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (strcmp(list->items[i], list->items[kept - 1]) == 0)
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    list->items[kept] = NULL;
}

char **string_list_find_sorted(const struct string_list *list, const char *string)
{
    return list->count ? bsearch(&string, list->items, list->count, sizeof string, by_bytes) : NULL;
}

char *string_list_join(const struct string_list *list, const char *separator)
{
    struct text joined = {0};
    for (size_t i = 0; i < list->count; i++)
        text_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return text_take(&joined);
}

void string_list_release(struct string_list *list)
{
    FOR_EACH (item, list->items, list->count)
        free(*item);
    free(list->items);
    *list = (struct string_list){0};
}

static char **find_assignment(const struct string_list *list, const char *name)
{
    FOR_EACH (item, list->items, list->count)
        if (string_starts_with(*item, name) && (*item)[strlen(name)] == '=')
            return item;
    return NULL;
}

void string_list_assign(struct string_list *list, const char *name, const char *value)
{
    char *assignment = alloc_format("%s=%s", name, value);
    char **slot = find_assignment(list, name);
    if (slot)
        alloc_replace(slot, assignment);
    else
        string_list_add_owned(list, assignment);
}

void string_list_assign_all(struct string_list *list, const struct string_list *assignments)
{
    FOR_EACH (each, assignments->items, assignments->count) {
        AUTO_FREE char *name = alloc_substring(*each, strcspn(*each, "="));
        string_list_assign(list, name, *each + strlen(name) + 1);
    }
}

void string_list_unassign(struct string_list *list, const char *name)
{
    for (char **slot; (slot = find_assignment(list, name));) {
        free(*slot);
        memmove(slot, slot + 1, (size_t)(list->items + list->count-- - slot) * sizeof *slot);
    }
}

const char *string_list_value(const struct string_list *list, const char *name)
{
    char **slot = find_assignment(list, name);
    return slot ? *slot + strlen(name) + 1 : NULL;
}

bool string_list_matches(const struct string_list *globs, const char *string)
{
    FOR_EACH (glob, globs->items, globs->count)
        if (string_matches(string, *glob))
            return true;
    return false;
}

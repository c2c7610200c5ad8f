#include "core/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void alloc_failed(void)
{
    fputs("benchreg: error: out of memory\n", stderr);
    _Exit(2);
}

static void *checked(void *memory)
{
    if (!memory)
        alloc_failed();
    return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *alloc_resize(void *items, size_t count, size_t size)
{
    return checked(reallocarray(items, count ? count : 1, size));
}

void *alloc_copy(const void *items, size_t count, size_t size)
{
    void *copy = alloc_zeroed(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *alloc_substring(const char *start, size_t length)
{
    return checked(strndup(start, length));
}

char *alloc_string(const char *string)
{
    return string ? checked(strdup(string)) : NULL;
}

char *alloc_vformat(const char *format, va_list arguments)
{
    char *string = NULL;
    return checked(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *alloc_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = alloc_vformat(format, arguments);
    va_end(arguments);
    return string;
}

void alloc_replace(char **slot, char *owned)
{
    free(*slot);
    *slot = owned;
}

void *alloc_room_for_one(void *items, size_t count, size_t size)
{
    /* The capacity is always the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        items = alloc_resize(items, count * 2, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void alloc_free_indirect(void *pointer_to_pointer)
{
    free(*(void **)pointer_to_pointer);
}

void alloc_free_each(void *const *pointers, size_t count)
{
    FOR_EACH (pointer, pointers, count)
        free(*pointer);
}

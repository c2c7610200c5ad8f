/* Allocation that cannot fail, growing arrays, and cleanup at the end of a scope. */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#define PRINTF_LIKE(position, first) __attribute__((format(printf, position, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FOR_EACH(item, items, count)                                                               \
    for (__typeof__(*(items)) *(item) = (items); (item) && (item) < (items) + (count); (item)++)

/* qsort(), for an array that may be NULL when it is empty. */
#define SORT(items, count, compare)                                                                \
    ((count) ? qsort(items, count, sizeof *(items), compare) : (void)0)
/* -1, 0 or 1, as a function that compares gives. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* `AUTO(text) t = {0};` is a `struct text` that text_release() frees when the scope ends. */
#define AUTO(type) __attribute__((cleanup(type##_release))) struct type
/* `AUTO_FREE char *s = ...;` is freed when the scope ends. */
#define AUTO_FREE __attribute__((cleanup(alloc_free_indirect)))

/* In a function like printf, declares `name` as the string that `format` and the rest make. */
#define FORMATTED(name, format)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    AUTO_FREE char *(name) = alloc_vformat(format, arguments);                                     \
    va_end(arguments)

/* Appends a zeroed element and gives its address. Earlier elements may move. */
#define ARRAY_PUSH(items, count)                                                                   \
    ((items) = alloc_room_for_one((items), (count), sizeof *(items)), &(items)[(count)++])

/* qsort(), for an array that is NULL while it is empty. */
#define ARRAY_SORT(items, count, compare)                                                          \
    ((count) ? qsort(items, count, sizeof *(items), compare) : (void)0)
/* By binary search, the first index below `count` at which `is_before` is false, or else `count`.
 */
#define PARTITION_POINT(index, count, is_before)                                                   \
    ({                                                                                             \
        size_t low_ = 0;                                                                           \
        for (size_t high_ = (count); low_ < high_;) {                                              \
            size_t index = low_ + (high_ - low_) / 2; /* NOLINT(bugprone-macro-parentheses) */     \
            if (is_before)                                                                         \
                low_ = (index) + 1;                                                                \
            else                                                                                   \
                high_ = (index);                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })
#define FREE_EACH(...) alloc_free_each((void *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})))

/* Out of memory, these end the program with status 2, as this does. */
void alloc_failed(void) __attribute__((noreturn));
void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *alloc_substring(const char *start, size_t length) __attribute__((returns_nonnull));
char *alloc_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *alloc_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
/* The copy of NULL is NULL. */
char *alloc_string(const char *string);
/* Frees *slot and stores `owned` there. */
void alloc_replace(char **slot, char *owned);

/* For the macros above. An array given to ARRAY_PUSH must have grown by it alone. */
void *alloc_room_for_one(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void alloc_free_indirect(void *pointer_to_pointer);
void alloc_free_each(void *const *pointers, size_t count);

/* Numbers each distinct tuple of strings, from 0, in the order of first appearance. */
#pragma once

#include <stdint.h>

#include "core/base/text.h"

#define NO_TUPLE SIZE_MAX

struct tuple {
    char *bytes; /* its strings one after another, each with its NUL; they never move */
    size_t length;
    uint64_t hash;
};

struct intern_table {
    struct tuple *items;
    size_t count;
    size_t *slots; /* one more than a position, so that 0 is free */
    size_t slot_count;
    struct text key;
};

/* A NULL string is "". */
#define TUPLE(...) (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))

/* The tuple is new if its number is the count that there was before. */
size_t intern_add(struct intern_table *table, const char *const *strings, size_t count);
size_t intern_find(struct intern_table *table, const char *const *strings, size_t count);
/* The same as adding what the fields point to; they then point to the table's own copies. */
size_t intern_adopt(struct intern_table *table, const char **const *fields, size_t count);
void intern_table_release(struct intern_table *table);

#include "core/base/intern.h"

#include <stdlib.h>
#include <string.h>

static void add_to_key(struct intern_table *table, const char *string)
{
    text_append_bytes(&table->key, string ? string : "", string ? strlen(string) + 1 : 1);
}

static void set_key(struct intern_table *table, const char *const *strings, size_t count)
{
    text_truncate(&table->key, 0);
    FOR_EACH (string, strings, count)
        add_to_key(table, *string);
}

/* FNV-1a, folded because its low bits alone mix poorly. */
static uint64_t hash_of(const struct text *key)
{
    uint64_t hash = 0xcbf29ce484222325;
    FOR_EACH (byte, key->data, key->length)
        hash = (hash ^ (unsigned char)*byte) * 0x100000001b3;
    return hash ^ hash >> 32;
}

/* The slot that holds this tuple, or the free one where it belongs. */
static size_t *slot_of(const struct intern_table *table, const struct tuple *wanted)
{
    for (size_t at = (size_t)wanted->hash;; at++) {
        size_t *slot = &table->slots[at & (table->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct tuple *held = &table->items[*slot - 1];
        if (held->hash == wanted->hash && held->length == wanted->length &&
            !memcmp(held->bytes, wanted->bytes, held->length))
            return slot;
    }
}

static struct tuple key_as_tuple(const struct intern_table *table)
{
    return (struct tuple){table->key.data, table->key.length, hash_of(&table->key)};
}

static void grow(struct intern_table *table)
{
    free(table->slots);
    table->slot_count = table->slot_count ? 2 * table->slot_count : 64;
    table->slots = alloc_zeroed(table->slot_count, sizeof *table->slots);
    for (size_t i = 0; i < table->count; i++)
        *slot_of(table, &table->items[i]) = i + 1;
}

static size_t add_key(struct intern_table *table)
{
    if (2 * table->count >= table->slot_count)
        grow(table);
    struct tuple tuple = key_as_tuple(table);
    size_t *slot = slot_of(table, &tuple);
    if (!*slot) {
        tuple.bytes = alloc_copy(tuple.bytes, tuple.length, 1);
        *ARRAY_PUSH(table->items, table->count) = tuple;
        *slot = table->count;
    }
    return *slot - 1;
}

size_t intern_add(struct intern_table *table, const char *const *strings, size_t count)
{
    set_key(table, strings, count);
    return add_key(table);
}

size_t intern_find(struct intern_table *table, const char *const *strings, size_t count)
{
    set_key(table, strings, count);
    struct tuple tuple = key_as_tuple(table);
    size_t slot = table->count ? *slot_of(table, &tuple) : 0;
    return slot ? slot - 1 : NO_TUPLE;
}

size_t intern_adopt(struct intern_table *table, const char **const *fields, size_t count)
{
    text_truncate(&table->key, 0);
    FOR_EACH (field, fields, count)
        add_to_key(table, **field);
    size_t number = add_key(table);
    const char *copy = table->items[number].bytes;
    FOR_EACH (field, fields, count) {
        **field = copy;
        copy += strlen(copy) + 1;
    }
    return number;
}

void intern_table_release(struct intern_table *table)
{
    FOR_EACH (tuple, table->items, table->count)
        free(tuple->bytes);
    free(table->items);
    free(table->slots);
    text_release(&table->key);
    *table = (struct intern_table){0};
}

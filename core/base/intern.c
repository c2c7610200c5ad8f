#include "core/base/intern.h"

#include <stdlib.h>
#include <string.h>

static void add_to_key(struct tuples *tuples, const char *string)
{
    text_append_bytes(&tuples->key, string ? string : "", string ? strlen(string) + 1 : 1);
}

static void set_key(struct tuples *tuples, const char *const *strings, size_t count)
{
    text_truncate(&tuples->key, 0);
    FOR_EACH (string, strings, count)
        add_to_key(tuples, *string);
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
static size_t *slot_of(const struct tuples *tuples, const struct tuple *wanted)
{
    for (size_t at = (size_t)wanted->hash;; at++) {
        size_t *slot = &tuples->slots[at & (tuples->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct tuple *held = &tuples->items[*slot - 1];
        if (held->hash == wanted->hash && held->length == wanted->length &&
            !memcmp(held->bytes, wanted->bytes, held->length))
            return slot;
    }
}

static struct tuple key_as_tuple(const struct tuples *tuples)
{
    return (struct tuple){tuples->key.data, tuples->key.length, hash_of(&tuples->key)};
}

static void grow(struct tuples *tuples)
{
    free(tuples->slots);
    tuples->slot_count = tuples->slot_count ? 2 * tuples->slot_count : 64;
    tuples->slots = alloc_zeroed(tuples->slot_count, sizeof *tuples->slots);
    for (size_t i = 0; i < tuples->count; i++)
        *slot_of(tuples, &tuples->items[i]) = i + 1;
}

static size_t add_key(struct tuples *tuples)
{
    if (2 * tuples->count >= tuples->slot_count)
        grow(tuples);
    struct tuple tuple = key_as_tuple(tuples);
    size_t *slot = slot_of(tuples, &tuple);
    if (!*slot) {
        tuple.bytes = alloc_copy(tuple.bytes, tuple.length, 1);
        *ARRAY_PUSH(tuples->items, tuples->count) = tuple;
        *slot = tuples->count;
    }
    return *slot - 1;
}

size_t tuples_add(struct tuples *tuples, const char *const *strings, size_t count)
{
    set_key(tuples, strings, count);
    return add_key(tuples);
}

size_t tuples_find(struct tuples *tuples, const char *const *strings, size_t count)
{
    set_key(tuples, strings, count);
    struct tuple tuple = key_as_tuple(tuples);
    size_t slot = tuples->count ? *slot_of(tuples, &tuple) : 0;
    return slot ? slot - 1 : NO_TUPLE;
}

size_t tuples_adopt(struct tuples *tuples, const char **const *fields, size_t count)
{
    text_truncate(&tuples->key, 0);
    FOR_EACH (field, fields, count)
        add_to_key(tuples, **field);
    size_t number = add_key(tuples);
    const char *copy = tuples->items[number].bytes;
    FOR_EACH (field, fields, count) {
        **field = copy;
        copy += strlen(copy) + 1;
    }
    return number;
}

void tuples_release(struct tuples *tuples)
{
    FOR_EACH (tuple, tuples->items, tuples->count)
        free(tuple->bytes);
    free(tuples->items);
    free(tuples->slots);
    text_release(&tuples->key);
    *tuples = (struct tuples){0};
}

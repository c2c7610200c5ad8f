#include "adapters/sampler/heap_preload/word_map.h"

#include <sys/mman.h>

enum { FIRST_BITS = 8 };

static size_t capacity_of(const struct word_map *map)
{
    return map->pairs ? (size_t)1 << map->bits : 0;
}

/* By the low bits: a table that is filled in another's order would cluster by the high ones. */
static size_t home_of(const struct word_map *map, uint64_t key)
{
    return (size_t)word_mix(0, key) & (capacity_of(map) - 1);
}

/* The key's pair, or the empty one where it belongs. */
static struct word_pair *find(const struct word_map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->pairs[at].key && map->pairs[at].key != key)
        at = (at + 1) & (capacity_of(map) - 1);
    return &map->pairs[at];
}

static bool grow(struct word_map *map)
{
    unsigned bits = map->pairs ? map->bits + 1 : FIRST_BITS;
    size_t size = sizeof *map->pairs << bits;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
    void *pairs = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pairs == MAP_FAILED)
        return false;
    struct word_map grown = {pairs, map->count, bits};
    for (size_t i = 0; i < capacity_of(map); i++)
        if (map->pairs[i].key)
            *find(&grown, map->pairs[i].key) = map->pairs[i];
    if (map->pairs)
        munmap(map->pairs, capacity_of(map) * sizeof *map->pairs);
    *map = grown;
    return true;
}

uint64_t word_map_get(const struct word_map *map, uint64_t key)
{
    return map->pairs ? find(map, key)->value : 0;
}

uint64_t *word_map_add(struct word_map *map, uint64_t key)
{
    if (map->count >= capacity_of(map) / 8 * 5 && !grow(map))
        return NULL;
    struct word_pair *pair = find(map, key);
    map->count += !pair->key;
    pair->key = key;
    return &pair->value;
}

uint64_t word_map_remove(struct word_map *map, uint64_t key)
{
    struct word_pair *found = map->pairs ? find(map, key) : NULL;
    if (!found || !found->key)
        return 0;
    uint64_t value = found->value;
    size_t mask = capacity_of(map) - 1;
    size_t gap = (size_t)(found - map->pairs);
    /* A later pair moves up if a search for it would otherwise end at the gap. */
    for (size_t at = (gap + 1) & mask; map->pairs[at].key; at = (at + 1) & mask) {
        if (((at - home_of(map, map->pairs[at].key)) & mask) < ((at - gap) & mask))
            continue;
        map->pairs[gap] = map->pairs[at];
        gap = at;
    }
    map->pairs[gap] = (struct word_pair){0};
    map->count--;
    return value;
}

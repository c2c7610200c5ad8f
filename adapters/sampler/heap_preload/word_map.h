/* A hash table from words to words, in memory that does not come from malloc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty. No key or value is 0, which stands for none. */
struct word_map {
    struct word_pair {
        uint64_t key;
        uint64_t value;
    } * pairs;
    size_t count;
    unsigned bits; /* of its capacity */
};

uint64_t word_map_get(const struct word_map *map, uint64_t key);
/* Where the key's value is, which is 0 if it has just been added. NULL if there is no memory. */
uint64_t *word_map_add(struct word_map *map, uint64_t key);
/* Gives the value that it had. */
uint64_t word_map_remove(struct word_map *map, uint64_t key);

/* Folds one more word into a hash. */
static inline uint64_t word_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

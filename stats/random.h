/* A small seeded generator (SplitMix64). Any seed will do. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state;
};

uint64_t random_next(struct random *random);
/* In [0, bound), for bounds far below 2^64. */
uint64_t random_below(struct random *random, uint64_t bound);

/* One of the parts that `--shard I/N` splits a suite into. Zeroed, it means the whole suite. */
#pragma once

#include <stddef.h>

enum { MOST_SHARDS = 1000, SHARD_DIGEST_SIZE = 17 };

struct shard {
    size_t index; /* from 1 */
    size_t count;
    size_t suite_size;              /* the benchmarks of all the shards together */
    char digest[SHARD_DIGEST_SIZE]; /* of the suite and its split; equal in shards that belong */
};

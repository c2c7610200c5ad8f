/* One result from those of `run --shard` or `compare --shard`. */
#pragma once

#include "core/base/error.h"
#include "core/verdict/result.h"

/* Moves `shard` into `joined`, which starts zeroed. One that is there already is dropped. */
bool shards_join(struct result *joined, struct result *shard, struct error *err);
void shards_drop_repeated_removals(struct result *joined);

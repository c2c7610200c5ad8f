/* One verdict from the results of `run --shard` or `compare --shard`. */
#pragma once

#include "harness/cli/invocation.h"

/* Whether it is what one of those wrote. An export that holds shards' runs is not. */
bool result_is_sharded(const struct result *result);

/* Moves a sharded result into `joined`, which starts zeroed, and leaves it empty. One that is there
 * already is dropped. */
bool shard_verdict_add(struct result *joined, struct result *shard, struct error *err);

/* Reports, notifies and sets the exit status as `run` or `compare` would have. It is an error if a
 * shard is missing, repeated, cut short or of something else. Each of `machines`, which may be
 * empty, must have run every shard.
 *
 * It comes after invocation_locate() and after the runs are stored. It finds the config itself, and
 * needs none. */
bool shard_verdict_conclude(struct invocation *invocation, struct result *joined,
                            const struct string_list *machines, struct error *err);

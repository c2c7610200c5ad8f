/* A result that was joined from shards lists the runs of each in turn. */
#pragma once

#include "core/verdict/result.h"

/* Whether the run at `index` is the judged run that ends its shard's: a single run, or the last
 * head of a comparison. */
bool sharded_run_is_judged(const struct result *result, size_t index);
/* The number of judged runs that are shards. */
size_t sharded_shard_count(const struct result *result);
/* Whether some shard was measured on more than one machine. */
bool sharded_repeats_shards(const struct result *result);
/* Adds the names of the machines, sorted. */
void sharded_list_machines(const struct result *result, struct string_list *names);

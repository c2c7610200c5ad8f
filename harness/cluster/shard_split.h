/* Splits a suite into shards, by nothing but the config, so that every machine does it alike. */
#pragma once

#include "harness/config/config.h"

/* Keeps the benchmarks of the shard that `which` names as I/N, and their part of the total budget.
 * There may be none. The others join those that were filtered out. */
bool shard_split(struct config *config, const char *which, struct error *err);

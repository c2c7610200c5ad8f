/* Whether shards add up to whole suites, of which a verdict can be given. */
#pragma once

#include "core/base/error.h"
#include "core/verdict/result.h"

/* Where each shard is there once, they may be from any machines. Otherwise each machine, or else
 * each kind of CPU, must have them all. So must each machine that is `expected`. */
bool shard_set_check(const struct result *joined, const struct string_list *expected,
                     struct error *err);

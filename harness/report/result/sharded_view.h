/* Shows a result that was joined from shards as if one machine had measured it all. */
#pragma once

#include "core/verdict/result.h"

struct sharded_view {
    struct result result; /* borrows nearly all that it holds */
    struct string_list texts;
};

/* The result itself, unless it holds several shards. Else one that lives as long as both, with one
 * head and all the benchmarks. Where machines measured the same one, it is "NAME [MACHINE]". */
const struct result *sharded_view_of(struct sharded_view *view, const struct result *result);
void sharded_view_release(struct sharded_view *view);

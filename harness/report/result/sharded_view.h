/* Shows a result of several shards or heads as if one machine had measured one head. */
#pragma once

#include "core/verdict/result.h"

struct sharded_view {
    struct result result; /* borrows nearly all that it holds */
    struct string_list texts;
    bool by_side;
    bool by_machine;
};

/* The result itself, unless it has several shards or heads. Else one that lives as long as both,
 * with one head and all the benchmarks. Where several heads or machines measured the same one, it
 * is "NAME [SIDE]" or "NAME [MACHINE]". */
const struct result *sharded_view_of(struct sharded_view *view, const struct result *result);
void sharded_view_release(struct sharded_view *view);

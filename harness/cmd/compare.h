/* What the operands of `compare` mean. */
#pragma once

#include "harness/cli/invocation.h"

struct compared_revisions {
    struct revision revisions[MOST_SIDES]; /* the base is the first */
    struct string_list names;              /* as the user gave them */
    size_t count;
};

/* After invocation_locate(). Under --variants there is one revision, and it has no name. */
bool compare_resolve_sides(const struct invocation *invocation, struct compared_revisions *compared,
                           struct error *err);
void compared_revisions_release(struct compared_revisions *compared);

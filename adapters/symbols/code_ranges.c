#include "adapters/symbols/code_ranges.h"

#include <search.h>

#include "core/base/alloc.h"

static int compare_ranges(const void *left, const void *right)
{
    const struct code_range *a = left;
    const struct code_range *b = right;
    return a->end <= b->start ? -1 : a->start >= b->end;
}

void code_ranges_add(struct code_ranges *ranges, struct code_range *range)
{
    if (range->end <= range->start) {
        free(range);
        return;
    }
    for (struct code_range **found; (found = tfind(range, &ranges->tree, compare_ranges));) {
        struct code_range *old = *found;
        tdelete(old, &ranges->tree, compare_ranges);
        free(old);
    }
    if (!tsearch(range, &ranges->tree, compare_ranges))
        alloc_failed();
}

const void *code_ranges_find(const struct code_ranges *ranges, uint64_t address)
{
    struct code_range key = {address, address + 1};
    void *const *found = tfind(&key, &ranges->tree, compare_ranges);
    return found ? *found : NULL;
}

void code_ranges_release(struct code_ranges *ranges)
{
    tdestroy(ranges->tree, free);
    ranges->tree = NULL;
}

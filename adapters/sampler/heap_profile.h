/* A run's allocations by call stack. Each stack ends at the function that asked for the memory, and
 * not at the allocator's frames beneath it. */
#pragma once

#include "adapters/sampler/allocator_frames.h"
#include "adapters/sampler/heap_census.h"
#include "adapters/symbols/symbols.h"

struct heap_profile_request {
    const char *event; /* one of the heap's three metrics */
    bool of_service;   /* its peak is that of each living process, and not just the largest's */
    bool wants_addresses;
    struct symbols *symbols;
    const struct allocator_frames *allocators;
};

void heap_profile_read(const struct heap_census *census, const struct heap_profile_request *request,
                       struct profile *profile);

/* The calling thread's own call stack, quickly enough to take at every allocation. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "adapters/sampler/heap_preload/protocol.h"

struct walked_stack {
    size_t depth;
    bool whole;                            /* it ends at the thread's entry */
    uintptr_t addresses[HEAP_MOST_FRAMES]; /* return addresses, innermost first */
};

/* Starts at the frame that `caller` returns to, and keeps at least that one. A function that calls
 * itself is kept once. `epoch` must differ from before if code has been unloaded. Takes no lock. */
void stack_walk(struct walked_stack *stack, uintptr_t caller, size_t limit, uint32_t epoch);

/* Finds a thread's callers from a copy of its registers and of the top of its stack. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "adapters/symbols/registers.h"

struct address_space;

struct stack_copy {
    uint64_t address; /* of the first byte, in the sampled process */
    const unsigned char *bytes;
    size_t size;
};

struct call_stack {
    uint64_t *addresses; /* innermost first; a caller's lies within its call instruction */
    size_t depth;
    size_t limit;
    bool whole; /* it ends at the thread's entry */

    /* Optional: room for each frame's registers, and a way to know a JIT compiler's functions. */
    struct registers *registers;
    bool (*is_script)(void *context, uint64_t address);
    void *context;
};

void unwind(struct address_space *space, const struct registers *registers,
            const struct stack_copy *stack, struct call_stack *calls);

/* The ways to get from one frame's registers to its caller's. */
#pragma once

#include <string.h>

#include "adapters/symbols/module.h"
#include "adapters/symbols/unwind.h"

enum step {
    STEP_NO_RULES,    /* another way may know; the registers are as they were */
    STEP_LOST,        /* the rules lead outside the copy, or make no sense */
    STEP_ENTRY,       /* there is no caller */
    STEP_CALLER,      /* the program counter is now a return address */
    STEP_GUESSED,     /* the same, if arm_follows_call() agrees */
    STEP_INTERRUPTED, /* it is now where a signal arrived */
};

/* By DWARF's call frame information, in .eh_frame or .debug_frame. */
enum step unwind_by_dwarf(struct place place, const struct stack_copy *stack,
                          struct registers *registers);
/* By 32-bit ARM's exception tables, in .ARM.exidx. `r` is r0 to r15. */
enum step unwind_by_arm_index(struct place place, const struct stack_copy *stack, uint64_t *r);
/* By the function's first instructions. */
enum step unwind_by_arm_prologue(struct place place, bool made_a_call,
                                 const struct stack_copy *stack, uint64_t *r);
bool arm_follows_call(struct place place);

/* A little-endian word of `size` bytes. */
static inline bool stack_read(const struct stack_copy *stack, uint64_t address, size_t size,
                              uint64_t *word)
{
    uint64_t offset = address - stack->address;
    if (offset > stack->size || size > stack->size - offset)
        return false;
    *word = 0;
    memcpy(word, stack->bytes + offset, size);
    return true;
}

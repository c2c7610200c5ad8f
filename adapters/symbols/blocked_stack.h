/* The stack of a thread that is blocked in the kernel. /proc gives only its stack pointer and
 * program counter, so a frame pointer that no callee has saved must be found on the stack. */
#pragma once

#include "adapters/symbols/unwind.h"

void unwind_blocked(struct address_space *space, uint64_t pc, const struct stack_copy *stack,
                    struct call_stack *calls);
/* The function that a caller's instruction calls directly, or 0. It is not the next frame's if it
 * went on by a tail call. `address` is as in a call_stack. */
uint64_t direct_callee(struct address_space *space, uint64_t address);

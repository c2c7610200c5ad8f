/* On 32-bit ARM, C is compiled with no unwinding tables by default, and so is much of libc. What a
 * function's first instructions push tells as much. Thumb code is not understood. */
#include "adapters/symbols/unwind_step.h"

enum { FP = 11, SP = 13, LR = 14, PC = 15 };
enum { FARTHEST_PROLOGUE = 8192, LONGEST_PROLOGUE = 512 };

/* Depths are in bytes below the caller's stack pointer. */
struct layout {
    uint32_t depth;
    uint32_t saved_at[PC]; /* 0: not saved */
    bool has_frame_pointer;
    uint32_t frame_pointer_at;
};

static bool matches(uint32_t instruction, uint32_t mask, uint32_t pattern)
{
    return (instruction & mask) == pattern;
}

static bool is_call(uint32_t instruction)
{
    return matches(instruction, 0x0f000000, 0x0b000000) || /* bl */
           matches(instruction, 0xfe000000, 0xfa000000) || /* blx LABEL */
           matches(instruction, 0x0ffffff0, 0x012fff30);   /* blx REGISTER */
}

bool arm_follows_call(struct place place)
{
    return place.module && place.address % 4 == 0 &&
           is_call(module_word(place.module, place.address - 4));
}

static uint32_t pushed_registers(uint32_t instruction)
{
    if (matches(instruction, 0xffff0fff, 0xe52d0004)) /* str REGISTER, [sp, #-4]! */
        return 1u << (instruction >> 12 & 0xf);
    return matches(instruction, 0xffff0000, 0xe92d0000) ? instruction & 0xffff : 0;
}

static uint32_t immediate(uint32_t instruction)
{
    uint32_t byte = instruction & 0xff;
    unsigned rotation = 2 * (instruction >> 8 & 0xf);
    return rotation ? byte >> rotation | byte << (32 - rotation) : byte;
}

static void follow(uint32_t instruction, struct layout *layout)
{
    uint32_t pushed = pushed_registers(instruction);
    for (int number = PC; pushed && number >= 0; number--) {
        if (!(pushed & 1u << number))
            continue;
        layout->depth += 4;
        if (number < PC && !layout->saved_at[number])
            layout->saved_at[number] = layout->depth;
    }
    if (matches(instruction, 0xfffff000, 0xe24dd000)) /* sub sp, sp, #N */
        layout->depth += immediate(instruction);
    if (matches(instruction, 0xffbf0f00, 0xed2d0b00)) /* vpush */
        layout->depth += 4 * (instruction & 0xff);
    if (matches(instruction, 0xfffff000, 0xe28db000) && !layout->has_frame_pointer &&
        immediate(instruction) < layout->depth &&
        layout->depth - immediate(instruction) <= layout->saved_at[FP]) { /* add fp, sp, #N */
        layout->has_frame_pointer = true;
        layout->frame_pointer_at = layout->depth - immediate(instruction);
    }
}

static bool ends_prologue(uint32_t instruction)
{
    return is_call(instruction) || matches(instruction, 0xffff0000, 0xe8bd0000); /* pop */
}

static bool find_start(struct place place, bool made_a_call, uint64_t *start)
{
    const struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
    if (symbol) {
        *start = symbol->start;
        return true;
    }
    /* Only a function that calls another is sure to have pushed its link register. */
    *start = place.address & ~UINT64_C(3);
    for (size_t back = 0; made_a_call && back < FARTHEST_PROLOGUE; back += 4, *start -= 4)
        if (pushed_registers(module_word(place.module, *start)) & 1u << LR)
            return true;
    return false;
}

enum step unwind_by_arm_prologue(struct place place, bool made_a_call,
                                 const struct stack_copy *stack, uint64_t *r)
{
    uint64_t start;
    if (!find_start(place, made_a_call, &start))
        return STEP_LOST;
    struct layout layout = {0};
    for (uint64_t at = start; at < place.address && at < start + LONGEST_PROLOGUE; at += 4) {
        uint32_t instruction = module_word(place.module, at);
        if (ends_prologue(instruction))
            break;
        follow(instruction, &layout);
    }
    if (made_a_call && !layout.saved_at[LR])
        return STEP_LOST;
    r[SP] = layout.has_frame_pointer ? r[FP] + layout.frame_pointer_at : r[SP] + layout.depth;
    for (int number = 0; number < PC; number++)
        if (number != SP && layout.saved_at[number] &&
            !stack_read(stack, r[SP] - layout.saved_at[number], 4, &r[number]))
            return STEP_LOST;
    r[PC] = r[LR];
    return STEP_GUESSED;
}

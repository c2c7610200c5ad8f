#include "adapters/symbols/unwind_step.h"
#include "core/base/text.h"

#ifdef __arm__
#define IS_ARM32 true
#else
#define IS_ARM32 false
#endif

/* The few instructions at a program's or thread's start, up to their call. */
enum { ENTRY_CODE_BYTES = 64 };

static const char *name_at(struct place place)
{
    const struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
    return symbol ? symbol->raw_name : "";
}

/* Start-up code that has no rules, and so cannot say that it has no caller. */
static bool is_entry(struct place place)
{
    if (place.module->entry && place.address - place.module->entry < ENTRY_CODE_BYTES)
        return true;
    /* The new thread's half of clone lies just past the end of its symbol. */
    const char *name = "";
    for (size_t back = 0; !*name && back < ENTRY_CODE_BYTES; back += 4)
        name = name_at((struct place){place.module, place.address - back});
    return string_equal(name + strspn(name, "_"), "clone");
}

/* For code with no rules, such as a JIT compiler's. */
static enum step unwind_by_frame_pointer(const struct stack_copy *stack, uint64_t *values)
{
    uint64_t frame = values[REGISTER_FP];
    if (frame < values[REGISTER_SP] || !stack_read(stack, frame, 8, &values[REGISTER_FP]) ||
        !stack_read(stack, frame + 8, 8, &values[REGISTER_PC]) || !values[REGISTER_PC])
        return STEP_LOST;
    values[REGISTER_SP] = frame + 16;
    return STEP_CALLER;
}

static enum step step_out(struct place place, bool made_a_call, const struct stack_copy *stack,
                          struct registers *registers)
{
#if REGISTER_LINK != NO_REGISTER
    if (string_equal(name_at(place), PLT_FUNCTION)) {
        registers->values[REGISTER_PC] = registers->values[REGISTER_LINK];
        return STEP_CALLER;
    }
#endif
    enum step step = unwind_by_dwarf(place, stack, registers);
    if (step == STEP_NO_RULES && IS_ARM32)
        step = unwind_by_arm_index(place, stack, registers->values);
    if (step != STEP_NO_RULES)
        return step;
    if (is_entry(place))
        return STEP_ENTRY;
    return IS_ARM32 ? unwind_by_arm_prologue(place, made_a_call, stack, registers->values)
                    : unwind_by_frame_pointer(stack, registers->values);
}

static bool made_progress(const struct registers *callee, const struct registers *caller)
{
    const uint64_t *from = callee->values;
    const uint64_t *to = caller->values;
    return to[REGISTER_SP] > from[REGISTER_SP] ||
           (to[REGISTER_SP] == from[REGISTER_SP] && to[REGISTER_PC] != from[REGISTER_PC]);
}

void unwind(struct address_space *space, const struct registers *registers,
            const struct stack_copy *stack, struct call_stack *calls)
{
    struct registers frame = *registers;
    enum step step = STEP_INTERRUPTED;
    calls->depth = 0;
    while (calls->depth < calls->limit && (step == STEP_CALLER || step == STEP_INTERRUPTED)) {
        const struct registers callee = frame;
        bool made_a_call = step == STEP_CALLER;
        uint64_t pc = frame.values[REGISTER_PC] & CODE_ADDRESS_MASK;
        struct place place = address_space_place(space, pc - made_a_call);
        step = place.module ? step_out(place, made_a_call, stack, &frame) : STEP_LOST;
        /* A handler returns to the first instruction of the code that ends it, and to no call. */
        if (place.module || !calls->depth)
            calls->addresses[calls->depth++] = pc - (made_a_call && step != STEP_INTERRUPTED);

        if (step == STEP_GUESSED)
            step = arm_follows_call(address_space_place(space, frame.values[REGISTER_PC]))
                       ? STEP_CALLER
                       : STEP_LOST;
        if (step == STEP_CALLER && !made_progress(&callee, &frame))
            step = is_entry(place) ? STEP_ENTRY : STEP_LOST;
    }
    calls->whole = step == STEP_ENTRY;
}

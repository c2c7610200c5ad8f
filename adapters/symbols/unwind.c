#include "adapters/symbols/unwind_step.h"
#include "core/text.h"

/* The few instructions at a file's entry point, up to their call. */
enum { ENTRY_CODE_BYTES = 64 };

static const char *name_at(struct place place)
{
    const struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
    return symbol ? symbol->raw_name : "";
}

/* Start-up code that has no rules, and so cannot say that it has no caller. */
static bool is_entry(struct place place)
{
    const char *name = name_at(place);
    return (place.module->entry && place.address - place.module->entry < ENTRY_CODE_BYTES) ||
           string_equal(name + strspn(name, "_"), "clone");
}

/* For code with no rules, such as a JIT compiler's. 32-bit ARM has no one layout for a frame. */
static enum step unwind_by_frame_pointer(const struct stack_copy *stack, uint64_t *values)
{
    uint64_t frame = values[REGISTER_FP];
    if (sizeof(void *) != 8 || frame < values[REGISTER_SP] ||
        !stack_read(stack, frame, 8, &values[REGISTER_FP]) ||
        !stack_read(stack, frame + 8, 8, &values[REGISTER_PC]) || !values[REGISTER_PC])
        return STEP_LOST;
    values[REGISTER_SP] = frame + 16;
    return STEP_CALLER;
}

static enum step step_out(struct place place, const struct stack_copy *stack,
                          struct registers *registers)
{
#if REGISTER_LINK != NO_REGISTER
    if (string_equal(name_at(place), PLT_FUNCTION)) {
        registers->values[REGISTER_PC] = registers->values[REGISTER_LINK];
        return STEP_CALLER;
    }
#endif
    enum step step = unwind_by_dwarf(place, stack, registers);
#ifdef __arm__
    if (step == STEP_NO_RULES)
        step = unwind_by_arm_index(place, stack, registers->values);
#endif
    if (step != STEP_NO_RULES)
        return step;
    return is_entry(place) ? STEP_ENTRY : unwind_by_frame_pointer(stack, registers->values);
}

void unwind(struct address_space *space, const struct registers *registers,
            const struct stack_copy *stack, struct call_stack *calls)
{
    struct registers frame = *registers;
    enum step step = STEP_INTERRUPTED;
    calls->depth = 0;
    while (calls->depth < calls->limit && (step == STEP_CALLER || step == STEP_INTERRUPTED)) {
        uint64_t pc = frame.values[REGISTER_PC] & CODE_ADDRESS_MASK;
        uint64_t sp = frame.values[REGISTER_SP];
        uint64_t address = pc - (step == STEP_CALLER);
        struct place place = address_space_place(space, address);
        if (place.module || !calls->depth)
            calls->addresses[calls->depth++] = address;
        step = place.module ? step_out(place, stack, &frame) : STEP_LOST;

        uint64_t next_pc = frame.values[REGISTER_PC] & CODE_ADDRESS_MASK;
        uint64_t next_sp = frame.values[REGISTER_SP];
        if (step == STEP_CALLER && (next_sp < sp || (next_sp == sp && next_pc == pc)))
            step = is_entry(place) ? STEP_ENTRY : STEP_LOST;
    }
    calls->whole = step == STEP_ENTRY;
}

#include "adapters/symbols/unwind_step.h"
#include "core/base/text.h"

#ifdef __arm__
#define IS_ARM32 true
#else
#define IS_ARM32 false
#endif

/* The few instructions at a program's or thread's start, up to their call. */
enum { ENTRY_CODE_BYTES = 64 };
enum { PROLOGUE_BYTES = 64 };
#define FRAME_PROLOGUE 0xe5894855u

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

static bool is_script(const struct call_stack *calls, uint64_t address)
{
    return calls->is_script && calls->is_script(calls->context, address);
}

/* On x86-64, by the type that V8 puts first in a stub's frame, or by `push %rbp; mov %rsp,%rbp`. */
static bool has_own_frame(struct place place, const struct stack_copy *stack, uint64_t frame)
{
    uint64_t type;
    if (stack_read(stack, frame - 8, 8, &type) && type && type <= UINT8_MAX)
        return true;
    const struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
    for (uint64_t at = 0; symbol && at < PROLOGUE_BYTES && symbol->start + at < place.address; at++)
        if (module_word(place.module, symbol->start + at) == FRAME_PROLOGUE)
            return true;
    return false;
}

/* Many of a runtime's stubs make no frame, so the frame pointer would skip the script's function
 * that called one. Where there is a frame, the top of the stack may be a stale address. */
static bool leave_stub(const struct call_stack *calls, struct place place,
                       const struct stack_copy *stack, uint64_t *values)
{
#if REGISTER_LINK != NO_REGISTER
    uint64_t caller = values[REGISTER_LINK] & CODE_ADDRESS_MASK;
    bool is_on_stack = false;
#else
    bool is_on_stack = true;
    uint64_t caller = 0;
    stack_read(stack, values[REGISTER_SP], 8, &caller);
#endif
    if (!is_script(calls, caller) || is_script(calls, values[REGISTER_PC]) ||
        (is_on_stack && has_own_frame(place, stack, values[REGISTER_FP])))
        return false;
    values[REGISTER_PC] = caller;
    values[REGISTER_SP] += is_on_stack ? 8 : 0;
    return true;
}

static enum step step_out(const struct call_stack *calls, struct place place, bool made_a_call,
                          const struct stack_copy *stack, struct registers *registers)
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
    if (!made_a_call && leave_stub(calls, place, stack, registers->values))
        return STEP_CALLER;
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
        /* The mappings that we know of may be older than a JIT compiler's code. */
        bool is_code = place.module || is_script(calls, pc - made_a_call);
        step = place.module ? step_out(calls, place, made_a_call, stack, &frame)
               : is_code    ? unwind_by_frame_pointer(stack, frame.values)
                            : STEP_LOST;
        if (calls->registers)
            calls->registers[calls->depth] = callee;
        /* A handler returns to the first instruction of the code that ends it, and to no call. */
        if (is_code || !calls->depth)
            calls->addresses[calls->depth++] = pc - (made_a_call && step != STEP_INTERRUPTED);

        if (step == STEP_GUESSED)
            step = arm_follows_call(address_space_place(space, frame.values[REGISTER_PC]))
                       ? STEP_CALLER
                       : STEP_LOST;
        if (step == STEP_CALLER && !made_progress(&callee, &frame))
            step = place.module && is_entry(place) ? STEP_ENTRY : STEP_LOST;
    }
    calls->whole = step == STEP_ENTRY;
}

#include "adapters/symbols/blocked_stack.h"

#include "adapters/symbols/unwind_step.h"
#include "core/base/alloc.h"

/* No stack is there, so a rule that needs the register fails. */
static const uint64_t UNKNOWN_REGISTER = UINT32_MAX;
enum { WORD = 8, MOST_TRIES = 8, TRIAL_DEPTH = 256 };

#if defined(__x86_64__)
enum { CALL_RELATIVE = 0xe8, CALL_RELATIVE_BYTES = 5, PROLOGUE_BYTES = 48 };

static uint32_t word_before(struct place place, uint64_t bytes)
{
    return module_word(place.module, place.address - bytes);
}

static bool follows_direct_call(struct place place, int64_t *distance)
{
    *distance = (int32_t)word_before(place, 4);
    return (uint8_t)word_before(place, CALL_RELATIVE_BYTES) == CALL_RELATIVE;
}

static bool follows_indirect_call(struct place place)
{
    for (uint64_t length = 2; length <= 7; length++)
        if ((word_before(place, length) & 0x38ff) == 0x10ff) /* ff /2 */
            return true;
    return false;
}

/* What the prologue takes from %rsp. Locals may hold the return addresses of earlier calls. */
static uint64_t local_bytes(struct place place)
{
    const struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
    for (uint64_t i = 0; symbol && i < PROLOGUE_BYTES && symbol->start + i < place.address; i++) {
        uint32_t word = module_word(place.module, symbol->start + i);
        if ((word & 0x80ffffff) == 0xec8348)
            return word >> 24;
        if ((word & 0xffffff) == 0xec8148)
            return module_word(place.module, symbol->start + i + 3);
        if ((uint8_t)word == CALL_RELATIVE)
            break;
    }
    return 0;
}
#else
static bool follows_direct_call(struct place place, int64_t *distance)
{
    uint32_t word = module_word(place.module, place.address - 4);
    *distance = (int64_t)((int32_t)(word << 6) / 64) * 4 - 4;
    return REGISTER_FP == 29 && word >> 26 == 0x25; /* arm64's BL */
}

static bool follows_indirect_call(struct place place)
{
    return (module_word(place.module, place.address - 4) & 0xfffffc1f) == 0xd63f0000; /* BLR */
}

static uint64_t local_bytes(struct place place)
{
    (void)place;
    return 0;
}
#endif

uint64_t direct_callee(struct address_space *space, uint64_t address)
{
    struct place place = address_space_place(space, address + 1);
    int64_t distance;
    return place.module && follows_direct_call(place, &distance) ? address + 1 + (uint64_t)distance
                                                                 : 0;
}

/* The first pair of a saved frame pointer and a return address, or UNKNOWN_REGISTER. */
static uint64_t next_frame_record(struct address_space *space, const struct stack_copy *stack,
                                  uint64_t from)
{
    int64_t ignored;
    for (uint64_t address; stack_read(stack, from + WORD, WORD, &address); from += WORD) {
        struct place place = address_space_place(space, address & CODE_ADDRESS_MASK);
        if (place.module && (follows_direct_call(place, &ignored) || follows_indirect_call(place)))
            return from;
    }
    return UNKNOWN_REGISTER;
}

/* Where to look for the record of the first frame that needs the frame pointer; 0 if none does. */
static uint64_t search_start(struct address_space *space, const struct stack_copy *stack,
                             struct registers frame)
{
    for (size_t depth = 0; depth < TRIAL_DEPTH && frame.values[REGISTER_FP] == UNKNOWN_REGISTER;
         depth++) {
        uint64_t sp = frame.values[REGISTER_SP];
        struct place place = address_space_place(
            space, (frame.values[REGISTER_PC] & CODE_ADDRESS_MASK) - (depth > 0));
        enum step step = place.module ? unwind_by_dwarf(place, stack, &frame) : STEP_ENTRY;
        if (step == STEP_ENTRY)
            break;
        if (step == STEP_LOST || step == STEP_NO_RULES || frame.values[REGISTER_SP] < sp)
            return sp + local_bytes(place);
    }
    return 0;
}

static void find_frame_pointer(struct address_space *space, const struct stack_copy *stack,
                               struct registers *registers)
{
    struct registers trial = *registers;
    uint64_t from = search_start(space, stack, trial);
    for (size_t tries = 0; from && tries < MOST_TRIES; tries++) {
        uint64_t record = trial.values[REGISTER_FP] = next_frame_record(space, stack, from);
        if (record == UNKNOWN_REGISTER)
            return;
        uint64_t addresses[TRIAL_DEPTH];
        struct call_stack calls = {addresses, .limit = TRIAL_DEPTH};
        unwind(space, &trial, stack, &calls);
        bool leads_on = calls.whole || calls.depth == calls.limit;
        if (leads_on || !tries)
            *registers = trial;
        from = leads_on ? 0 : record + WORD;
    }
}

#ifdef __aarch64__
/* A leaf keeps its return address in a register. Its caller is then left out, and the stack goes
 * on from that caller's frame record, which gcc and clang both point at the next. */
static void pass_over_leaf(struct address_space *space, const struct stack_copy *stack,
                           struct registers *registers)
{
    struct registers caller = *registers;
    uint64_t *values = registers->values;
    struct place place = address_space_place(space, values[REGISTER_PC]);
    if (!place.module || unwind_by_dwarf(place, stack, &caller) != STEP_CALLER ||
        caller.values[REGISTER_PC] != UNKNOWN_REGISTER)
        return;
    uint64_t record = next_frame_record(space, stack, values[REGISTER_SP]);
    if (stack_read(stack, record + WORD, WORD, &values[REGISTER_LINK]) &&
        stack_read(stack, record, WORD, &values[REGISTER_FP]))
        values[REGISTER_SP] = values[REGISTER_FP];
}
#endif

void unwind_blocked(struct address_space *space, uint64_t pc, const struct stack_copy *stack,
                    struct call_stack *calls)
{
    struct registers registers;
    FOR_EACH (value, registers.values, REGISTER_COUNT)
        *value = UNKNOWN_REGISTER;
    registers.values[REGISTER_PC] = pc;
    registers.values[REGISTER_SP] = stack->address;
#ifdef __aarch64__
    pass_over_leaf(space, stack, &registers);
#endif
    if (sizeof(void *) == WORD)
        find_frame_pointer(space, stack, &registers);
    unwind(space, &registers, stack, calls);
}

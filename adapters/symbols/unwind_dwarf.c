/* libdw turns a frame's rules into DWARF expressions, which are evaluated here. Its own unwinder
 * would work the rules out afresh for every frame of every sample. */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "adapters/symbols/unwind_step.h"

enum { OPERAND_LIMIT = 16 };

struct evaluation {
    const struct registers *registers;
    const struct stack_copy *stack;
    uint64_t frame_address; /* the CFA */
    uint64_t operands[OPERAND_LIMIT];
    size_t depth;
    bool is_value; /* else the result is where the value was saved */
    bool failed;
};

static void push(struct evaluation *state, uint64_t value)
{
    if (state->depth < OPERAND_LIMIT)
        state->operands[state->depth++] = (uintptr_t)value;
    else
        state->failed = true;
}

static uint64_t pop(struct evaluation *state)
{
    state->failed |= !state->depth;
    return state->depth ? state->operands[--state->depth] : 0;
}

static uint64_t register_value(struct evaluation *state, uint64_t number)
{
    state->failed |= number >= REGISTER_COUNT;
    return number < REGISTER_COUNT ? state->registers->values[number] : 0;
}

static uint64_t load(struct evaluation *state, uint64_t address)
{
    uint64_t word = 0;
    state->failed |= !stack_read(state->stack, address, sizeof(void *), &word);
    return word;
}

/* The operators that compilers, linkers and hand-written assembly use in frame rules. */
static uint64_t combine(struct evaluation *state, unsigned atom)
{
    uint64_t right = pop(state);
    uint64_t left = pop(state);
    switch (atom) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_ge:
        return (intptr_t)left >= (intptr_t)right;
    case DW_OP_drop:
        return left;
    default:
        state->failed = true;
        return 0;
    }
}

static uint64_t apply(struct evaluation *state, const Dwarf_Op *op)
{
    unsigned atom = op->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return op->number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_value(state, atom - DW_OP_breg0) + op->number;
    switch (atom) {
    case DW_OP_call_frame_cfa:
        return state->frame_address;
    case DW_OP_plus_uconst:
        return pop(state) + op->number;
    case DW_OP_bregx:
        return register_value(state, op->number) + op->number2;
    case DW_OP_deref:
        return load(state, pop(state));
    case DW_OP_regx:
        state->is_value = true;
        return register_value(state, op->number);
    case DW_OP_stack_value:
        state->is_value = true;
        return pop(state);
    default:
        return combine(state, atom);
    }
}

static uint64_t evaluate(struct evaluation *state, const Dwarf_Op *ops, size_t count)
{
    state->depth = 0;
    state->is_value = state->failed = false;
    for (size_t i = 0; i < count; i++)
        push(state, apply(state, &ops[i]));
    return pop(state);
}

enum recovery { RECOVERED, UNDEFINED, UNREADABLE };

/* Leaves *value alone unless the rule gives another. */
static enum recovery recover(struct evaluation *state, Dwarf_Frame *rules, int number,
                             uint64_t *value)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_register(rules, number, room, &ops, &count) != 0)
        return UNREADABLE;
    if (!count)
        return ops ? UNDEFINED : RECOVERED;
    uint64_t result = evaluate(state, ops, count);
    if (!state->is_value) {
        /* An epilogue has popped it already, and gcc's rules do not say so. */
        if (!state->failed && result < state->stack->address)
            return RECOVERED;
        result = load(state, result);
    }
    if (state->failed)
        return UNREADABLE;
    *value = result;
    return RECOVERED;
}

enum step unwind_by_dwarf(struct place place, const struct stack_copy *stack,
                          struct registers *registers)
{
    Dwarf_Frame *rules = frame_table_find(place.module->frames, place.address);
    if (!rules)
        return STEP_NO_RULES;
    bool is_signal_frame;
    int return_column = dwarf_frame_info(rules, NULL, NULL, &is_signal_frame);
    Dwarf_Op *ops;
    size_t count;
    if (return_column < 0 || return_column >= REGISTER_COUNT ||
        dwarf_frame_cfa(rules, &ops, &count) != 0)
        return STEP_LOST;

    const struct registers callee = *registers;
    struct evaluation state = {.registers = &callee, .stack = stack};
    state.frame_address = evaluate(&state, ops, count);
    if (state.failed)
        return STEP_LOST;
    registers->values[REGISTER_SP] = state.frame_address;
    /* Any other register that has no rule keeps its value: libdw does not know of all that a
     * callee must preserve. */
    for (int number = 0; number < REGISTER_COUNT; number++) {
        enum recovery recovery = recover(&state, rules, number, &registers->values[number]);
        if (number == return_column && recovery != RECOVERED)
            return recovery == UNDEFINED ? STEP_ENTRY : STEP_LOST;
    }
    registers->values[REGISTER_PC] = registers->values[return_column];
    if (!registers->values[REGISTER_PC])
        return STEP_ENTRY;
    return is_signal_frame ? STEP_INTERRUPTED : STEP_CALLER;
}

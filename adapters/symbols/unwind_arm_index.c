/* 32-bit ARM keeps its unwinding rules in a format of its own, which libdw does not read: see
 * "Exception Handling ABI for the Arm Architecture". */
#include "adapters/symbols/unwind_step.h"

enum { SP = 13, LR = 14, PC = 15, ARM_REGISTERS = 16 };
enum { ENTRY_BYTES = 8, CANNOT_UNWIND = 1, FINISH = 0xb0 };

#define COMPACT_BIT 0x80000000u

/* A function's opcodes: bytes, taken from the top of each word down. */
struct opcodes {
    const struct module *module;
    uint64_t word_address;
    unsigned next;
    unsigned end;
};

/* Where the signed 31-bit offset at that address points. */
static uint32_t target_of(const struct module *module, uint64_t address)
{
    uint32_t offset = module_word(module, address) & ~COMPACT_BIT;
    return (uint32_t)address + (offset | (offset << 1 & COMPACT_BIT));
}

static bool find_opcodes(struct place place, struct opcodes *opcodes)
{
    const struct module *module = place.module;
    uint64_t low = 0;
    for (uint64_t high = module->arm_index.size / ENTRY_BYTES; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (target_of(module, module->arm_index.address + middle * ENTRY_BYTES) <= place.address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    uint64_t address = module->arm_index.address + (low - 1) * ENTRY_BYTES + 4;
    if (module_word(module, address) == CANNOT_UNWIND)
        return false;
    if (!(module_word(module, address) & COMPACT_BIT))
        address = target_of(module, address);
    uint32_t first = module_word(module, address);
    if (!(first & COMPACT_BIT)) /* a personality routine, and then GNU's count of more words */
        *opcodes = (struct opcodes){module, address + 4, 1,
                                    4 + 4 * (module_word(module, address + 4) >> 24)};
    else if (first >> 24 == 0x80)
        *opcodes = (struct opcodes){module, address, 1, 4};
    else
        *opcodes = (struct opcodes){module, address, 2, 4 + 4 * (first >> 16 & 0xff)};
    return first != 0;
}

static unsigned next_byte(struct opcodes *opcodes)
{
    if (opcodes->next >= opcodes->end)
        return FINISH;
    unsigned at = opcodes->next++;
    return module_word(opcodes->module, opcodes->word_address + (at & ~3u)) >> (24 - at % 4 * 8) &
           0xff;
}

static uint64_t next_uleb128(struct opcodes *opcodes)
{
    uint64_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
        byte = next_byte(opcodes);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

static bool pop_registers(const struct stack_copy *stack, unsigned mask, uint64_t *r)
{
    uint64_t address = r[SP];
    for (unsigned number = 0; number < ARM_REGISTERS; number++) {
        if (!(mask & 1u << number))
            continue;
        if (!stack_read(stack, address, 4, &r[number]))
            return false;
        address += 4;
    }
    if (!(mask & 1u << SP))
        r[SP] = address;
    return mask != 0;
}

static bool execute(unsigned op, struct opcodes *opcodes, const struct stack_copy *stack,
                    uint64_t *r)
{
    unsigned low = op & 0xf;
    if (op < 0x40)
        r[SP] += 4 * op + 4;
    else if (op < 0x80)
        r[SP] -= 4 * (op & 0x3f) + 4;
    else if (op < 0x90)
        return pop_registers(stack, (low << 8 | next_byte(opcodes)) << 4, r);
    else if (op < 0xa0)
        r[SP] = r[low];
    else if (op < 0xb0)
        return pop_registers(stack, ((2u << (op & 7)) - 1) << 4 | (op & 8 ? 1u << LR : 0), r);
    else if (op == 0xb1)
        return pop_registers(stack, next_byte(opcodes) & 0xf, r);
    else if (op == 0xb2)
        r[SP] += 0x204 + 4 * next_uleb128(opcodes);
    /* The rest pop floating-point registers; the older forms have one word of padding. */
    else if (op == 0xb3 || op == 0xc8 || op == 0xc9)
        r[SP] += 8 * (next_byte(opcodes) & 0xf) + 8 + (op == 0xb3 ? 4 : 0);
    else if ((op & 0xf8) == 0xb8 || (op & 0xf8) == 0xd0)
        r[SP] += 8 * (op & 7) + 8 + (op < 0xd0 ? 4 : 0);
    else
        return false;
    return true;
}

enum step unwind_by_arm_index(struct place place, const struct stack_copy *stack, uint64_t *r)
{
    struct opcodes opcodes;
    if (!find_opcodes(place, &opcodes))
        return STEP_NO_RULES;
    r[PC] = 0;
    for (unsigned op; (op = next_byte(&opcodes)) != FINISH;)
        if (!execute(op, &opcodes, stack, r))
            return STEP_LOST;
    if (!r[PC])
        r[PC] = r[LR];
    return STEP_CALLER;
}

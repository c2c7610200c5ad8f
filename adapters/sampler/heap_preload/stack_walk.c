#include "adapters/sampler/heap_preload/stack_walk.h"

#include <unwind.h>

#include "adapters/sampler/heap_preload/frame_rule.h"
#include "adapters/sampler/heap_preload/word_map.h"
#include "adapters/symbols/registers.h"

enum { MOST_STEPS = 4 * HEAP_MOST_FRAMES };

struct walk {
    struct walked_stack *stack;
    uintptr_t caller;
    size_t limit;
    size_t steps;
    uint64_t function; /* of the frame before */
};

/* Whether to go on. Were recursion kept, each node of a tree would have a stack of its own. */
static bool add_frame(struct walk *walk, uintptr_t address, uint64_t function)
{
    struct walked_stack *stack = walk->stack;
    if (stack->depth ? !function || function != walk->function : address == walk->caller)
        stack->addresses[stack->depth++] = address;
    walk->function = function;
    return stack->depth < walk->limit && ++walk->steps < MOST_STEPS;
}

#if HAS_FRAME_RULES

enum { CACHED_RULES = 1 << 15, RULE_WORDS = 3, LARGEST_FRAME = 64 << 20 };

union rule_words {
    struct frame_rule rule;
    uint64_t words[RULE_WORDS];
};

/* Threads share it with no lock: a torn entry fails its check, which is the key XOR the words. */
static struct cached_rule {
    uint64_t check;
    uint64_t words[RULE_WORDS];
} cache[CACHED_RULES];

static struct frame_rule rule_at(uintptr_t address, uint32_t epoch)
{
    uint64_t key = word_mix((uint64_t)epoch << 47, address);
    struct cached_rule *cached = &cache[(address ^ address >> 15) % CACHED_RULES];
    union rule_words found;
    uint64_t check = __atomic_load_n(&cached->check, __ATOMIC_RELAXED);
    for (size_t i = 0; i < RULE_WORDS; i++)
        check ^= found.words[i] = __atomic_load_n(&cached->words[i], __ATOMIC_RELAXED);
    if (check == key)
        return found.rule;
    found.rule = frame_rule_read(address);
    for (size_t i = 0; i < RULE_WORDS; i++) {
        key ^= found.words[i];
        __atomic_store_n(&cached->words[i], found.words[i], __ATOMIC_RELAXED);
    }
    __atomic_store_n(&cached->check, key, __ATOMIC_RELAXED);
    return found.rule;
}

static uintptr_t word_at(uintptr_t address, int32_t offset)
{
    return *(const uintptr_t *)(address + (uintptr_t)offset); // NOLINT(performance-no-int-to-ptr)
}

/* False if it met a frame that is beyond it. */
static bool walk_by_rules(struct walk *walk, uint32_t epoch)
{
    uintptr_t fp = (uintptr_t)__builtin_frame_address(0);
    uintptr_t sp;
    uintptr_t pc;
#ifdef __x86_64__
    __asm__ volatile("mov %%rsp, %0; lea 0(%%rip), %1" : "=r"(sp), "=r"(pc) : "r"(fp));
#else
    __asm__ volatile("mov %0, sp; adr %1, ." : "=r"(sp), "=r"(pc) : "r"(fp));
#endif
    while (pc) {
        struct frame_rule rule = rule_at(pc, epoch);
        if (!add_frame(walk, pc, rule.function) || rule.kind == FRAME_UNKNOWN)
            return true;
        if (rule.kind == FRAME_INTRICATE)
            return false;
        if (rule.kind == FRAME_OUTERMOST)
            break;
        uintptr_t cfa = (rule.kind == FRAME_FROM_SP ? sp : fp) + (uintptr_t)rule.cfa_offset;
        if (cfa <= sp || cfa - sp > LARGEST_FRAME)
            return true;
        pc = word_at(cfa, rule.return_offset) & CODE_ADDRESS_MASK;
        fp = rule.fp_offset ? word_at(cfa, rule.fp_offset) : fp;
        sp = cfa;
    }
    walk->stack->whole = true;
    return true;
}

#else

static bool walk_by_rules(struct walk *walk, uint32_t epoch)
{
    (void)walk, (void)epoch;
    return false;
}

#endif

static _Unwind_Reason_Code add_unwound_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    uintptr_t address = _Unwind_GetIP(context);
    walk->stack->whole = !address;
    return address && add_frame(walk, address, 0) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_walk(struct walked_stack *stack, uintptr_t caller, size_t limit, uint32_t epoch)
{
    stack->depth = 0;
    stack->whole = false;
    const struct walk start = {stack, caller & CODE_ADDRESS_MASK, .limit = limit};
    struct walk walk = start;
    if (!walk_by_rules(&walk, epoch)) {
        walk = start;
        stack->depth = 0;
        _Unwind_Backtrace(add_unwound_frame, &walk);
    }
    if (!stack->depth)
        stack->addresses[stack->depth++] = start.caller;
}

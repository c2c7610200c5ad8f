#include "adapters/code/decode.h"

enum {
    WIDTH = 4,
    MOST_STEPS = 8192,
    MOST_COPIES = 64,
    LAST_SCRATCH_REGISTER = 18,
    ZERO_REGISTER = 31
};

static const uint32_t ADDRESS_MASK = 0x1f000000;
static const uint32_t ADDRESS_PATTERN = 0x10000000; /* ADR and ADRP */
static const uint32_t BY_PAGE = 0x80000000;         /* tells them apart */
static const uint32_t SPLIT_FIELD = 0x60ffffe0;     /* their distance */
static const uint32_t LOW_FIELD = 0x003ffc00;       /* the low 12 bits of an address */

/* Instructions that hold a distance in words, or that end the flow. */
static const struct form {
    uint32_t mask;
    uint32_t pattern;
    unsigned shift;
    unsigned bits;
    enum reference reference;
    enum flow flow;
} forms[] = {
    {0xfc000000, 0x14000000, 0, 26, REFERS_BRANCH, FLOW_END},  /* B */
    {0xfc000000, 0x94000000, 0, 26, REFERS_BRANCH, FLOW_CALL}, /* BL */
    {0xff000000, 0x54000000, 5, 19, REFERS_BRANCH, FLOW_ON},   /* B.cond */
    {0x7e000000, 0x34000000, 5, 19, REFERS_BRANCH, FLOW_ON},   /* CBZ, CBNZ */
    {0x7e000000, 0x36000000, 5, 14, REFERS_BRANCH, FLOW_ON},   /* TBZ, TBNZ */
    {0x3b000000, 0x18000000, 5, 19, REFERS_LOAD, FLOW_ON},     /* LDR of a literal */
    {0xfeff0000, 0xd61f0000, 0, 0, REFERS_NOT, FLOW_COMPUTED}, /* BR */
    {0xfeff0000, 0xd63f0000, 0, 0, REFERS_NOT, FLOW_CALL},     /* BLR */
    {0xffff0000, 0xd65f0000, 0, 0, REFERS_NOT, FLOW_END},      /* RET */
    {0xffe0001f, 0xd4200000, 0, 0, REFERS_NOT, FLOW_END},      /* BRK */
    {0xffffffff, 0xd503201f, 0, 0, REFERS_NOT, FLOW_FILL},     /* NOP */
    {0xffffffff, 0xd4d4d4d4, 0, 0, REFERS_NOT, FLOW_FILL},     /* lld's padding */
    {0xffffffff, 0x00000000, 0, 0, REFERS_NOT, FLOW_FILL},
};

static uint32_t signed_field(uint32_t field, unsigned bits)
{
    uint32_t sign = UINT32_C(1) << (bits - 1);
    return ((field & (2 * sign - 1)) ^ sign) - sign;
}

static uint32_t word_of(const uint8_t *bytes, size_t index)
{
    return (uint32_t)bytes_number(bytes + WIDTH * index, WIDTH);
}

/* A linker avoids an erratum of the Cortex-A53 by turning an ADRP at a page's end into an ADR. */
static bool is_page(uint32_t word, uint32_t address)
{
    uint32_t low = (word >> 5 & 0x3ff) << 2 | (word >> 29 & 3);
    return (word & ADDRESS_MASK) == ADDRESS_PATTERN &&
           (word & BY_PAGE || ((address & 0xfff) >= 0xff8 && !((address + low) & 0xfff)));
}

static struct item item_of(uint32_t word, uint32_t address)
{
    struct item item = {word, address, 0, NO_INDEX, WIDTH, REFERS_NOT, FLOW_ON};
    if ((word & ADDRESS_MASK) == ADDRESS_PATTERN) {
        uint32_t distance = signed_field((word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3), 21);
        bool by_page = word & BY_PAGE;
        item.key = (word & ~SPLIT_FIELD) | (is_page(word, address) ? BY_PAGE : 0);
        item.reference = is_page(word, address) ? REFERS_MAYBE : REFERS_ADDRESS;
        item.target =
            by_page ? (address & ~UINT32_C(0xfff)) + (distance << 12) : address + distance;
        return item;
    }
    FOR_EACH (form, forms, COUNT_OF(forms)) {
        if ((word & form->mask) != form->pattern)
            continue;
        item.flow = (uint8_t)form->flow;
        item.reference = (uint8_t)form->reference;
        item.key = word & ~(((UINT32_C(1) << form->bits) - 1) << form->shift);
        if (form->bits)
            item.target = address + WIDTH * signed_field(word >> form->shift, form->bits);
        break;
    }
    return item;
}

static bool overwrites(uint32_t word, const struct item *item, uint32_t reg)
{
    if (item->flow == FLOW_CALL)
        return reg <= LAST_SCRATCH_REGISTER || reg == 30;
    bool is_first = (word & 31) == reg;
    bool is_vector = word >> 26 & 1;
    if ((word & 0x0a000000) == 0x08000000) { /* a load or a store */
        bool is_pair = (word & 0x38000000) == 0x28000000;
        bool loads = item->reference || word >> 22 & (is_pair ? 1 : 3);
        return !is_vector && loads && (is_first || (is_pair && (word >> 10 & 31) == reg));
    }
    bool is_arithmetic = (word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000;
    bool is_comparison = (word & 0x1fe00000) == 0x1a400000; /* CCMP has flags in that place */
    bool from_vector = (word & 0x5f20fc00) == 0x1e200000 && (0xd3 >> (word >> 16 & 7) & 1) &&
                       (word >> 16 & 7) != 7;
    bool from_system = (word & 0xfff00000) == 0xd5300000;
    return is_first && ((is_arithmetic && !is_comparison) || from_vector || from_system);
}

/* If it adds the low bits of an address to the register, gives it the whole address. */
static bool complete(uint32_t word, struct item *item, uint32_t reg, uint32_t page,
                     uint32_t *target)
{
    bool adds = (word & 0xffc00000) == 0x91000000;
    bool accesses = (word & 0x3b000000) == 0x39000000;
    if ((word >> 5 & 31) != reg || !(adds || accesses))
        return false;
    unsigned scale = adds ? 0 : (word & 0x04800000) == 0x04800000 ? 4 : word >> 30;
    *target = page + ((word & LOW_FIELD) >> 10 << scale);
    if (!item->reference) {
        item->key = word & ~LOW_FIELD;
        item->reference = adds ? REFERS_ADDRESS : REFERS_LOAD;
        item->target = *target;
    }
    return true;
}

/* An instruction that puts a page's address in a register, or in a slot of the stack. */
struct copy {
    size_t index;
    uint32_t holder; /* a register's number; for a slot, its base's and then 16 bits of offset */
};

struct walk {
    const uint8_t *bytes;
    struct item *items;
    size_t count;
    size_t *visitor; /* of each instruction: the number of the latest walk to reach it */
    size_t number;
    size_t *pending;
    size_t pending_count;
    size_t *cases; /* what only a computed jump can reach */
    size_t case_count;
    struct copy copies[MOST_COPIES];
    size_t copy_count;
};

static size_t index_of_target(const struct walk *walk, const struct item *item)
{
    bool jumps = item->reference == REFERS_BRANCH && item->flow != FLOW_CALL;
    return jumps ? (item->target - walk->items->address) / WIDTH : walk->count;
}

static void visit(struct walk *walk, size_t index)
{
    if (index >= walk->count || walk->visitor[index] == walk->number)
        return;
    walk->visitor[index] = walk->number;
    walk->pending[walk->pending_count++] = index;
}

static void add_copy(struct walk *walk, size_t index, uint32_t holder)
{
    FOR_EACH (copy, &walk->copies[0], walk->copy_count)
        if (copy->index == index)
            return;
    if (walk->copy_count < MOST_COPIES && holder != ZERO_REGISTER)
        walk->copies[walk->copy_count++] = (struct copy){index, holder};
}

/* Notes where a move, a spill or a reload takes the page. Returns whether the holder loses it. */
static bool follow_copies(struct walk *walk, size_t index, uint32_t holder)
{
    uint32_t word = word_of(walk->bytes, index);
    uint32_t base = word >> 5 & 31;
    bool is_single = (word & 0xff800000) == 0xf9000000;
    bool is_pair = (word & 0xff800000) == 0xa9000000;
    bool loads = word >> 22 & 1;
    uint32_t offset = is_pair ? signed_field(word >> 15, 7) : word >> 10 & 0xfff;
    uint32_t count = base != 29 && base != 31 ? 0 : is_pair ? 2 : is_single;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t reg = (i ? word >> 10 : word) & 31;
        uint32_t slot = base << 16 | ((offset + i) & 0xffff);
        if (holder == (loads ? slot : reg))
            add_copy(walk, index, loads ? reg : slot);
        if (holder == slot && !loads)
            return true;
    }
    if ((word & 0xffe0ffe0) == 0xaa0003e0 && (word >> 16 & 31) == holder)
        add_copy(walk, index, word & 31);
    return holder < ZERO_REGISTER && overwrites(word, &walk->items[index], holder);
}

static void follow_holder(struct walk *walk, struct copy copy, struct item *source, uint32_t page)
{
    bool has_cases = false;
    walk->number++;
    walk->pending_count = 0;
    visit(walk, copy.index + 1);
    for (size_t step = 0; step < walk->pending_count && step < MOST_STEPS; step++) {
        size_t index = walk->pending[step];
        struct item *item = &walk->items[index];
        uint32_t target;
        if (complete(word_of(walk->bytes, index), item, copy.holder, page, &target) &&
            source->reference == REFERS_MAYBE) {
            source->reference = item->reference;
            source->target = target;
        }
        if (follow_copies(walk, index, copy.holder))
            continue;
        if (item->flow < FLOW_END)
            visit(walk, index + 1);
        visit(walk, index_of_target(walk, item));
        if (item->flow == FLOW_COMPUTED && !has_cases)
            FOR_EACH (each, walk->cases, walk->case_count < MOST_STEPS ? walk->case_count : 0)
                visit(walk, *each);
        has_cases |= item->flow == FLOW_COMPUTED;
    }
}

/* ADRP gives only a page. Its users are wherever control takes that. One that is missed keeps its
 * low bits in its key, and so differs if its target has moved. */
static void find_users(struct walk *walk, size_t origin)
{
    uint32_t page = walk->items[origin].target;
    walk->copy_count = 0;
    add_copy(walk, origin, word_of(walk->bytes, origin) & 31);
    for (size_t i = 0; i < walk->copy_count; i++)
        follow_holder(walk, walk->copies[i], &walk->items[origin], page);
}

static void list_cases(struct walk *walk)
{
    AUTO_FREE bool *is_target = alloc_zeroed(walk->count, sizeof *is_target);
    FOR_EACH (item, walk->items, walk->count)
        if (index_of_target(walk, item) < walk->count)
            is_target[index_of_target(walk, item)] = true;
    bool reached = true;
    for (size_t i = 0; i < walk->count; i++) {
        if (!reached && walk->items[i].flow == FLOW_FILL)
            continue;
        if (!reached && !is_target[i])
            *ARRAY_PUSH(walk->cases, walk->case_count) = i;
        reached = walk->items[i].flow < FLOW_END;
    }
}

void decode_aarch64(const uint8_t *bytes, uint32_t address, uint32_t size, struct items *items)
{
    size_t first = items->count;
    size_t count = size / WIDTH;
    for (uint32_t i = 0; i < count; i++)
        items_add(items, item_of(word_of(bytes, i), address + WIDTH * i));
    for (uint32_t at = size - size % WIDTH; at < size; at++)
        items_add(items, (struct item){bytes[at], address + at, 0, NO_INDEX, 1, REFERS_NOT,
                                       bytes[at] ? FLOW_ON : FLOW_FILL});
    if (!count)
        return;
    struct walk walk = {bytes, items->items + first, count, alloc_zeroed(count, sizeof(size_t)),
                        .pending = alloc_zeroed(count, sizeof(size_t))};
    list_cases(&walk);
    for (size_t i = 0; i < count; i++)
        if (walk.items[i].reference == REFERS_MAYBE)
            find_users(&walk, i);
    FREE_EACH(walk.visitor, walk.pending, walk.cases);
}

#include "adapters/code/correspondence.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

#include "adapters/code/functions.h"
#include "core/base/text.h"

enum { WORD = 8, MOST_DEPTH = 4, MOST_BIAS = 256 };

struct place {
    const struct image *image;
    const struct section *section; /* or NULL */
    uint32_t address;
};

static enum likeness compare_items(const struct correspondence *map, const struct item *base,
                                   const struct item *head, int depth);

static struct place place_of(const struct image *image, uint32_t address)
{
    return (struct place){image, image_section_at(image, address), address};
}

static uint32_t offset_of(struct place place)
{
    return place.address - place.section->address;
}

static uint32_t room_at(struct place place)
{
    return place.section->size - offset_of(place);
}

static bool is_in(struct place place, enum section_kind kind)
{
    return place.section && place.section->kind == kind;
}

static struct section_pair *pair_of(const struct correspondence *map, const struct section *base)
{
    return &map->sections[base - map->base->sections];
}

/* With a depth below 0, what their pointers lead to is not looked at. */
static bool spans_agree(const struct correspondence *map, struct place a, struct place b,
                        uint32_t size, int depth)
{
    if (size > room_at(a) || size > room_at(b) || !a.section->bytes != !b.section->bytes ||
        (a.section->bytes &&
         memcmp(a.section->bytes + offset_of(a), b.section->bytes + offset_of(b), size) != 0))
        return false;
    size_t first = items_from(&a.image->pointers, a.address);
    size_t other = items_from(&b.image->pointers, b.address);
    size_t count = items_from(&a.image->pointers, a.address + size) - first;
    if (count != items_from(&b.image->pointers, b.address + size) - other)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct item *base = &a.image->pointers.items[first + i];
        const struct item *head = &b.image->pointers.items[other + i];
        if (base->address - a.address != head->address - b.address || base->size != head->size ||
            (depth >= 0 && compare_items(map, base, head, depth + 1) != ALIKE))
            return false;
    }
    return true;
}

static bool starts_function(struct place place)
{
    const struct function *function = image_function_at(place.image, place.address);
    return function && function->extent.address == place.address;
}

/* The function that ends there, or NULL. */
static const struct function *function_before(struct place place)
{
    const struct function *function = image_function_at(place.image, place.address - 1);
    return function && function->extent.address + function->extent.size == place.address ? function
                                                                                         : NULL;
}

static bool code_agrees(struct place a, struct place b, const struct item *source)
{
    size_t first = items_from(&a.image->instructions, a.address);
    size_t other = items_from(&b.image->instructions, b.address);
    const struct item *base =
        first < a.image->instructions.count ? &a.image->instructions.items[first] : NULL;
    const struct item *head =
        other < b.image->instructions.count ? &b.image->instructions.items[other] : NULL;
    if (base && head && base->partner == other &&
        base->address - a.address == head->address - b.address)
        return true;
    if (!base || !head || base->address != a.address || head->address != b.address) {
        const struct function *before = function_before(a);
        return before && before->partner != NO_INDEX &&
               &b.image->functions[before->partner] == function_before(b);
    }
    if (source->reference != REFERS_MAYBE)
        return base->partner == NO_INDEX || head->partner == NO_INDEX;
    /* A constant that has changed must not pass for the address of code that has. */
    const struct section *holder = image_section_at(a.image, source->address);
    return (base->partner == NO_INDEX || head->partner == NO_INDEX) &&
           ((holder && holder->kind == SECTION_CONSTANT) ||
            (starts_function(a) && starts_function(b)));
}

static bool texts_agree(struct place a, struct place b)
{
    const char *base = (const char *)a.section->bytes + offset_of(a);
    const char *head = (const char *)b.section->bytes + offset_of(b);
    size_t length = strnlen(base, room_at(a));
    return length == strnlen(head, room_at(b)) && memcmp(base, head, length) == 0;
}

static enum likeness compare_pieces(const struct correspondence *map, struct place a,
                                    struct place b, int depth)
{
    const struct pieces *pieces = pair_of(map, a.section)->pieces;
    const struct piece *base = pieces_find(&pieces[0], a.address);
    const struct piece *head = pieces_find(&pieces[1], b.address);
    bool in_order = base->ordinal == head->ordinal;
    if (base->kind != head->kind)
        return OTHER_DATA;
    if (base->kind == PIECE_FIXED)
        return in_order && a.address - base->address == b.address - head->address ? ALIKE
                                                                                  : OTHER_PLACE;
    bool agree = base->kind == PIECE_ZEROS ? in_order
                 : base->kind == PIECE_TEXT
                     ? texts_agree(a, b)
                     : base->size == head->size && spans_agree(map, a, b, base->size, depth);
    return agree ? ALIKE : OTHER_DATA;
}

static enum likeness compare_places(const struct correspondence *map, struct place a,
                                    struct place b, const struct item *source, int depth)
{
    if (is_in(a, SECTION_CODE) && is_in(b, SECTION_CODE))
        return code_agrees(a, b, source) ? ALIKE : OTHER_PLACE;
    /* An entry for thread-local storage is two words, and has its address taken. */
    uint32_t slot_size = source->reference == REFERS_ADDRESS ? 2 * WORD : WORD;
    if (is_in(a, SECTION_STUBS) && is_in(b, SECTION_STUBS)) {
        a = place_of(a.image, functions_stub_slot(a.image, a.address));
        b = place_of(b.image, functions_stub_slot(b.image, b.address));
        slot_size = WORD;
    }
    if (is_in(a, SECTION_OFFSETS) && is_in(b, SECTION_OFFSETS))
        return spans_agree(map, a, b, MIN(slot_size, room_at(a)), depth) ? ALIKE : OTHER_PLACE;
    const struct section_pair *pair = a.section ? pair_of(map, a.section) : NULL;
    if (!pair || !b.section || pair->head != b.section || a.section->kind < SECTION_CONSTANT)
        return OTHER_PLACE;
    if (pair->differs)
        return ALIKE; /* there is no telling, and that is known already */
    if (pair->pieces[0].count)
        return compare_pieces(map, a, b, depth);
    return offset_of(a) == offset_of(b) ? ALIKE : OTHER_PLACE;
}

/* A pointer may lead to the end of a section, or to a little before an array's start. */
static bool edges_agree(const struct correspondence *map, struct place a, struct place b)
{
    size_t after =
        PARTITION_POINT(i, a.image->section_count,
                        a.image->sections[i].address + a.image->sections[i].size <= a.address);
    const struct section *before = after ? &a.image->sections[after - 1] : NULL;
    const struct section *its = before ? pair_of(map, before)->head : NULL;
    uint32_t past = before ? a.address - before->address - before->size : 0;
    if (its && b.address - its->address - its->size == past && (!past || !a.section || !b.section))
        return true;
    after += a.section != NULL;
    const struct section *next = after < a.image->section_count ? &a.image->sections[after] : NULL;
    its = next ? pair_of(map, next)->head : NULL;
    if (!its || its->address - b.address != next->address - a.address)
        return !after && a.address == b.address;
    return !a.section || !b.section ||
           (next->address - a.address <= MOST_BIAS && pair_of(map, a.section)->head != b.section);
}

static bool is_label(struct place place)
{
    const struct function *function = image_function_at(place.image, place.address);
    return function && function->jumps_by_table &&
           image_instruction_at(place.image, place.address) != NO_INDEX;
}

/* An equal number that leads to other things on the two sides is a constant, or a real change. */
static enum likeness compare_numbers(struct place a, struct place b)
{
    if (!a.section || !b.section || is_in(a, SECTION_TABLE) || is_in(b, SECTION_TABLE))
        return ALIKE;
    if (!is_in(a, SECTION_CODE) || !is_in(b, SECTION_CODE))
        return OTHER_DATA;
    if (starts_function(a) && starts_function(b))
        return OTHER_PLACE;
    return is_label(a) && is_label(b) ? OTHER_DATA : ALIKE;
}

static enum likeness compare_items(const struct correspondence *map, const struct item *base,
                                   const struct item *head, int depth)
{
    if (base->key != head->key || base->reference != head->reference || depth > MOST_DEPTH)
        return OTHER_PLACE;
    if (!base->reference)
        return ALIKE;
    struct place a = place_of(map->base, base->target);
    struct place b = place_of(map->head, head->target);
    enum likeness likeness = compare_places(map, a, b, base, depth);
    bool both_code = is_in(a, SECTION_CODE) && is_in(b, SECTION_CODE) && starts_function(a);
    if (likeness == ALIKE || (likeness == OTHER_PLACE && !both_code && edges_agree(map, a, b)))
        return ALIKE;
    bool is_number = base->reference == REFERS_MAYBE && a.address == b.address;
    return is_number ? compare_numbers(a, b) : likeness;
}

enum likeness correspondence_of(const struct correspondence *map, const struct item *base,
                                const struct item *head)
{
    return compare_items(map, base, head, 0);
}

bool correspondence_of_all(const struct correspondence *map, const struct items *base,
                           const struct items *head)
{
    for (size_t i = 0; i < base->count && base->count == head->count; i++)
        if (correspondence_of(map, &base->items[i], &head->items[i]) != ALIKE)
            return false;
    return base->count == head->count;
}

static const struct piece *next_fixed(const struct pieces *pieces, size_t *index)
{
    while (*index < pieces->count && pieces->items[*index].kind != PIECE_FIXED)
        ++*index;
    return *index < pieces->count ? &pieces->items[(*index)++] : NULL;
}

static bool sections_agree(const struct correspondence *map, const struct section *base, int depth)
{
    const struct section_pair *pair = pair_of(map, base);
    struct place a = {map->base, base, base->address};
    struct place b = {map->head, pair->head, pair->head->address};
    if (!pair->pieces[0].count)
        return base->size == pair->head->size && spans_agree(map, a, b, base->size, depth);
    for (size_t first = 0, other = 0;;) {
        const struct piece *one = next_fixed(&pair->pieces[0], &first);
        const struct piece *two = next_fixed(&pair->pieces[1], &other);
        if (!one || !two)
            return !one && !two;
        a.address = one->address;
        b.address = two->address;
        if (one->size != two->size || !spans_agree(map, a, b, one->size, depth))
            return false;
    }
}

static bool is_data(const struct section *section)
{
    return section->kind == SECTION_CONSTANT || section->kind == SECTION_VARIABLE;
}

/* Variables must keep their places: which of them share a cache line may be the commit's point. */
static void pair_section(struct correspondence *map, const struct section *base)
{
    struct section_pair *pair = pair_of(map, base);
    if (!pair->head || (base->kind == SECTION_VARIABLE && base->alignment != pair->head->alignment))
        pair->differs = true;
    else
        pair->differs = !sections_agree(map, base, -1);
    bool holds_literals =
        string_equal(base->name, ".rodata") || string_equal(base->name, ".data.rel.ro");
    /* ARM's code reaches many constants from one anchor, so references do not show their bounds. */
    if (!pair->differs || !pair->head || base->kind != SECTION_CONSTANT || !holds_literals ||
        map->base->machine != EM_X86_64)
        return;
    pair->pieces[0] = constants_split(map->base, base);
    pair->pieces[1] = constants_split(map->head, pair->head);
    pair->differs = !sections_agree(map, base, -1);
}

void correspondence_init(struct correspondence *map, const struct image *base,
                         const struct image *head)
{
    *map = (struct correspondence){base, head,
                                   alloc_zeroed(base->section_count, sizeof *map->sections), false};
    size_t unpaired = 0;
    FOR_EACH (other, head->sections, head->section_count) {
        const struct section *found = NULL;
        FOR_EACH (section, base->sections, base->section_count)
            if (!found && !pair_of(map, section)->head && section->kind == other->kind &&
                string_equal(section->name, other->name))
                found = section;
        if (found)
            pair_of(map, found)->head = other;
        unpaired += !found && is_data(other);
    }
    map->data_differs = unpaired > 0;
    FOR_EACH (section, base->sections, base->section_count)
        if (is_data(section))
            pair_section(map, section);
    FOR_EACH (section, base->sections, base->section_count)
        if (is_data(section) && !map->data_differs)
            map->data_differs = pair_of(map, section)->differs || !sections_agree(map, section, 0);
}

void correspondence_release(struct correspondence *map)
{
    FOR_EACH (pair, map->sections, map->base->section_count)
        FREE_EACH(pair->pieces[0].items, pair->pieces[1].items);
    free(map->sections);
    *map = (struct correspondence){0};
}

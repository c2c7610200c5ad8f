#include "adapters/code/constants.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <unistr.h>

enum { ENTRY = 4, FEWEST_CASES = 3, DISPATCH_LENGTH = 8, POSITION = 24, MOST_COLUMNS = 4096 };

/* Its key sorts the cuts that something refers to before the others at the same address. */
static void add_cut(struct items *cuts, const struct section *section, uint32_t address,
                    bool is_target)
{
    if (address - section->address < section->size)
        items_add(cuts, (struct item){.key = !is_target, .address = address});
}

/* Where something starts or may start, sorted, and then the section's end. */
static struct items list_cuts(const struct image *image, const struct section *section, bool sure)
{
    const struct items *sources[] = {&image->instructions, &image->pointers, &image->exports};
    struct items cuts = {0};
    add_cut(&cuts, section, section->address, false);
    FOR_EACH (source, sources, COUNT_OF(sources))
        FOR_EACH (item, (*source)->items, (*source)->count)
            if (item->reference && !(sure && item->reference == REFERS_MAYBE))
                add_cut(&cuts, section, item->target, true);
    FOR_EACH (variable, image->variables.items, image->variables.count) {
        add_cut(&cuts, section, variable->address, false);
        add_cut(&cuts, section, variable->address + variable->size, false);
    }
    items_add(&cuts, (struct item){.address = section->address + section->size});
    items_sort(&cuts);
    return cuts;
}

static uint32_t next_cut(const struct items *cuts, uint32_t address)
{
    return cuts->items[items_from(cuts, address + 1)].address;
}

/* The end of the variable that the address is in, or 0. */
static uint32_t variable_end(const struct image *image, uint32_t address)
{
    const struct extents *all = &image->variables;
    size_t after = PARTITION_POINT(i, all->count, all->items[i].address <= address);
    const struct extent *last = after ? &all->items[after - 1] : NULL;
    return last && address - last->address < last->size ? last->address + last->size : 0;
}

static uint8_t *bytes_at(const struct section *section, uint32_t address)
{
    return section->bytes + (address - section->address);
}

static uint32_t entry_target(const struct section *section, uint32_t table, uint32_t at)
{
    return table + (uint32_t)bytes_number(bytes_at(section, at), ENTRY);
}

static bool precedes_computed_jump(const struct image *image, const struct item *item)
{
    size_t left = (size_t)(image->instructions.items + image->instructions.count - item);
    FOR_EACH (next, item, MIN(left, DISPATCH_LENGTH))
        if (next->flow >= FLOW_CALL)
            return next->flow == FLOW_COMPUTED;
    return false;
}

/* Its entries are distances from its start. Some may lead to the function's cold part, and one for
 * an impossible case past its end. Other numbers may happen to lead into code, but seldom to where
 * only a jump does. */
static void add_jump_table(struct image *image, const struct function *function,
                           const struct item *user, const struct section *section, uint32_t limit)
{
    bool dispatches = precedes_computed_jump(image, user);
    bool has_own_case = false;
    uint32_t table = user->target;
    uint32_t end = table;
    for (; limit - end >= ENTRY; end += ENTRY) {
        uint32_t target = entry_target(section, table, end);
        bool is_own = target - function->extent.address <= function->extent.size;
        uint32_t index = image_instruction_at(image, target);
        if (!is_own && index == NO_INDEX)
            break;
        has_own_case |= is_own && index != NO_INDEX && index &&
                        (dispatches || image->instructions.items[index - 1].flow >= FLOW_END);
    }
    has_own_case &= dispatches || end - table >= FEWEST_CASES * ENTRY;
    for (uint32_t at = table; has_own_case && at < end; at += ENTRY) {
        items_add(&image->pointers, (struct item){0, at, entry_target(section, table, at), NO_INDEX,
                                                  ENTRY, REFERS_BRANCH, FLOW_ON});
        memset(bytes_at(section, at), 0, ENTRY);
    }
}

static void find_jump_tables(struct image *image, const struct section *section,
                             const struct items *cuts)
{
    FOR_EACH (function, image->functions, image->function_count)
        FOR_EACH (item, &image->instructions.items[function->first],
                  function->jumps_by_table ? function->count : 0)
            if (item->reference == REFERS_ADDRESS && item->target % ENTRY == 0 &&
                item->target - section->address < section->size &&
                !variable_end(image, item->target))
                add_jump_table(image, function, item, section, next_cut(cuts, item->target));
    items_sort(&image->pointers);
}

/* Rust's core::panic::Location: a file's name with its length, a line and a column. */
static bool is_source_position(const struct image *image, const struct section *section,
                               uint32_t address, uint32_t end)
{
    size_t index = items_from(&image->pointers, address);
    if (end - address != POSITION || index == image->pointers.count ||
        image->pointers.items[index].address != address || variable_end(image, address))
        return false;
    uint32_t name = image->pointers.items[index].target;
    const struct section *names = image_section_at(image, name);
    uint64_t length = bytes_number(bytes_at(section, address) + 8, 8);
    return names && names->bytes && length > 3 && length <= names->address + names->size - name &&
           memcmp(bytes_at(names, name) + length - 3, ".rs", 3) == 0 &&
           bytes_number(bytes_at(section, address) + 20, 4) < MOST_COLUMNS;
}

void constants_set_apart(struct image *image)
{
    FOR_EACH (section, image->sections, image->section_count) {
        if (section->kind != SECTION_CONSTANT)
            continue;
        struct items cuts = list_cuts(image, section, true);
        if (image->machine == EM_X86_64)
            find_jump_tables(image, section, &cuts);
        FOR_EACH (cut, cuts.items, cuts.count - 1)
            if (is_source_position(image, section, cut->address, cut[1].address) &&
                bytes_number(bytes_at(section, cut->address) + 20, 4))
                memset(bytes_at(section, cut->address) + 16, 0, 8);
        free(cuts.items);
    }
}

static bool is_text(const uint8_t *bytes, size_t size)
{
    FOR_EACH (byte, bytes, size)
        if (*byte < ' ' && (!*byte || !strchr("\t\n\r\033", *byte)))
            return false;
    return !u8_check(bytes, size);
}

/* Nothing but pointers into code, and not only to the starts of functions. */
static bool is_jump_table(const struct image *image, const struct item *pointers, size_t count,
                          uint32_t size)
{
    bool has_label = false;
    FOR_EACH (pointer, pointers, count) {
        const struct section *section = image_section_at(image, pointer->target);
        const struct function *function = image_function_at(image, pointer->target);
        if (!pointer->reference || !section || section->kind != SECTION_CODE)
            return false;
        has_label |= !function || function->extent.address != pointer->target;
        size -= pointer->size;
    }
    return has_label && !size;
}

static struct piece nameless_piece(const struct image *image, const struct section *section,
                                   uint32_t address, uint32_t end, bool follows_an_end)
{
    const uint8_t *bytes = bytes_at(section, address);
    struct piece piece = {address, end - address, PIECE_FIXED, 0};
    while (piece.size && !bytes[piece.size - 1])
        piece.size--;
    size_t first = items_from(&image->pointers, address);
    size_t count = items_from(&image->pointers, end) - first;
    if (!count) {
        /* Without symbols, a string may be a row of a table that is reached from its start. */
        bool alone = image->names_locals && follows_an_end && is_text(bytes, piece.size);
        piece.kind = !piece.size ? PIECE_ZEROS : alone ? PIECE_TEXT : PIECE_FIXED;
        return piece;
    }
    const struct item *pointers = &image->pointers.items[first];
    uint32_t pointers_end = MIN(pointers[count - 1].address + pointers[count - 1].size, end);
    piece.size = MAX(piece.size, pointers_end - address);
    if (is_jump_table(image, pointers, count, piece.size) ||
        is_source_position(image, section, address, end))
        piece.kind = PIECE_LITERAL;
    return piece;
}

/* clang reaches strings through tables of their distances, which no relocation shows. */
static void fix_listed_texts(const struct section *section, struct pieces *pieces)
{
    FOR_EACH (table, pieces->items, pieces->count) {
        uint32_t room = section->address + section->size - table->address;
        for (uint32_t at = 0; table->kind == PIECE_FIXED && at < table->size && at + ENTRY <= room;
             at += ENTRY) {
            uint32_t target = entry_target(section, table->address, table->address + at);
            if (target - section->address >= section->size)
                break;
            struct piece *listed = pieces_find(pieces, target);
            if (listed->address == target && listed->kind == PIECE_TEXT)
                listed->kind = PIECE_FIXED;
        }
    }
}

struct pieces constants_split(const struct image *image, const struct section *section)
{
    struct items cuts = list_cuts(image, section, false);
    struct pieces pieces = {0};
    uint32_t limit = section->address + section->size;
    bool follows_an_end = true;
    for (uint32_t at = section->address, end; at < limit; at = end) {
        uint32_t named_end = MIN(variable_end(image, at), limit);
        end = named_end ? named_end : next_cut(&cuts, at);
        struct piece piece = named_end ? (struct piece){at, end - at, PIECE_FIXED, 0}
                                       : nameless_piece(image, section, at, end, follows_an_end);
        const struct item *cut = &cuts.items[items_from(&cuts, at)];
        if (piece.kind != PIECE_ZEROS && (cut->address != at || cut->key))
            piece.kind = PIECE_FIXED;
        *ARRAY_PUSH(pieces.items, pieces.count) = piece;
        follows_an_end = named_end || piece.kind != PIECE_FIXED || !*bytes_at(section, end - 1);
    }
    free(cuts.items);
    fix_listed_texts(section, &pieces);
    uint32_t ordinal = 0;
    FOR_EACH (piece, pieces.items, pieces.count) {
        piece->ordinal = ordinal;
        ordinal += piece->kind == PIECE_FIXED;
    }
    return pieces;
}

struct piece *pieces_find(const struct pieces *pieces, uint32_t address)
{
    return &pieces
                ->items[PARTITION_POINT(i, pieces->count, pieces->items[i].address <= address) - 1];
}

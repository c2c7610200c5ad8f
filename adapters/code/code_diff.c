#include "adapters/code/code_diff.h"

#include <gelf.h>
#include <string.h>

#include "adapters/code/correspondence.h"
#include "adapters/code/functions.h"

#if defined(__x86_64__)
enum { NATIVE_MACHINE = EM_X86_64 };
#elif defined(__aarch64__)
enum { NATIVE_MACHINE = EM_AARCH64 };
#else
enum { NATIVE_MACHINE = EM_NONE };
#endif

bool code_is_elf(const struct mapping *file)
{
    return file->length >= sizeof(Elf64_Ehdr) && memcmp(file->bytes, ELFMAG, SELFMAG) == 0;
}

static bool lies_in(const GElf_Phdr *segment, const struct mapping *file)
{
    return segment->p_offset <= file->length &&
           segment->p_filesz <= file->length - segment->p_offset;
}

/* This much works for any machine. The file's header is left out: it locates the debug info. */
static void compare_segments(struct code_diff *diff, Elf *const elves[2],
                             struct mapping *const files[2])
{
    GElf_Ehdr headers[2];
    GElf_Phdr segments[2];
    diff->moved = true;
    if (!gelf_getehdr(elves[0], &headers[0]) || !gelf_getehdr(elves[1], &headers[1]) ||
        !headers[0].e_phnum || headers[0].e_phnum != headers[1].e_phnum)
        return;
    bool is_program = headers[0].e_type == ET_EXEC;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; gelf_getphdr(elves[side], i, segments); i++) {
            is_program |= segments->p_type == PT_INTERP;
            if (segments->p_type == PT_NOTE && lies_in(segments, files[side]))
                memset(files[side]->bytes + segments->p_offset, 0, (size_t)segments->p_filesz);
        }
    }
    diff->is_library = !is_program;
    diff->identical = headers[0].e_entry == headers[1].e_entry;
    diff->moved = false;
    for (int i = 0; i < headers[0].e_phnum; i++) {
        bool readable = gelf_getphdr(elves[0], i, &segments[0]) &&
                        gelf_getphdr(elves[1], i, &segments[1]) && lies_in(segments, files[0]) &&
                        lies_in(segments, files[1]);
        bool same = readable && memcmp(&segments[0], &segments[1], sizeof *segments) == 0;
        size_t start = same && segments->p_offset ? (size_t)segments->p_offset : headers->e_ehsize;
        size_t end = same ? (size_t)(segments->p_offset + segments->p_filesz) : 0;
        if (same && segments->p_type == PT_LOAD && start < end)
            same = memcmp(files[0]->bytes + start, files[1]->bytes + start, end - start) == 0;
        diff->identical &= same;
        diff->moved |= !same && (!readable || segments->p_flags & PF_X);
    }
}

static const char *load(struct image *image, struct mapping *file)
{
    const char *obstacle = image_read(image, file->bytes, file->length);
    obstacle = obstacle ? obstacle : functions_split(image);
    if (!obstacle)
        constants_set_apart(image);
    return obstacle;
}

/* The symbols that only one side exports must be code that will be seen if it runs. */
static bool exports_agree(const struct correspondence *map)
{
    const struct items *base = &map->base->exports;
    const struct items *head = &map->head->exports;
    for (size_t first = 0, other = 0; first < base->count || other < head->count;) {
        int order = first == base->count   ? 1
                    : other == head->count ? -1
                                           : ORDER(base->items[first].key, head->items[other].key);
        if (!order) {
            if (correspondence_of(map, &base->items[first++], &head->items[other++]) != ALIKE)
                return false;
            continue;
        }
        const struct image *image = order < 0 ? map->base : map->head;
        const struct item *lone = order < 0 ? &base->items[first++] : &head->items[other++];
        uint32_t index = lone->reference ? image_instruction_at(image, lone->target) : NO_INDEX;
        if (index == NO_INDEX || image->instructions.items[index].partner != NO_INDEX)
            return false;
    }
    return true;
}

/* Whether the instructions that follow two partners are partners, or have a trap. */
static bool successors_agree(const struct correspondence *map, uint32_t index, bool is_last)
{
    const struct items *base = &map->base->instructions;
    const struct items *head = &map->head->instructions;
    const struct item *item = &base->items[index];
    /* A call that ends a function does not return. */
    if (item->flow >= FLOW_END || (is_last && item->flow == FLOW_CALL) ||
        index + 1 == base->count || item->partner + 1 == head->count)
        return true;
    return item[1].partner == item->partner + 1 || item[1].partner == NO_INDEX ||
           head->items[item->partner + 1].partner == NO_INDEX;
}

/* Gives each instruction of both sides an `enum likeness`. */
static void compare_instructions(const struct correspondence *map, uint8_t *const likenesses[2])
{
    memset(likenesses[0], OTHER_PLACE, map->base->instructions.count);
    memset(likenesses[1], OTHER_PLACE, map->head->instructions.count);
    FOR_EACH (function, map->base->functions, map->base->function_count) {
        if (function->partner == NO_INDEX)
            continue;
        const struct function *partner = &map->head->functions[function->partner];
        if (!correspondence_of_all(map, &function->handlers, &partner->handlers))
            continue;
        uint32_t end = function->first + function->count;
        for (uint32_t i = function->first; i < end; i++) {
            const struct item *item = &map->base->instructions.items[i];
            if (item->partner != NO_INDEX && successors_agree(map, i, i + 1 == end))
                likenesses[0][i] = likenesses[1][item->partner] = (uint8_t)correspondence_of(
                    map, item, &map->head->instructions.items[item->partner]);
        }
    }
}

/* Assembly may keep a table among its code, which a trap would spoil and never report. */
static bool *find_data_in_code(const struct image *image)
{
    bool *may_be_data = alloc_zeroed(image->function_count, sizeof *may_be_data);
    const struct items *sources[] = {&image->instructions, &image->pointers, &image->exports};
    FOR_EACH (source, sources, COUNT_OF(sources)) {
        FOR_EACH (item, (*source)->items, (*source)->count) {
            const struct function *function =
                item->reference > REFERS_BRANCH ? image_function_at(image, item->target) : NULL;
            if (!function)
                continue;
            bool is_label = item->target == function->extent.address || function->jumps_by_table;
            may_be_data[function - image->functions] |=
                !function->declared || item->reference == REFERS_LOAD ||
                (item->reference == REFERS_ADDRESS && !is_label);
        }
    }
    return may_be_data;
}

static void list_traps(struct code_diff *diff, const struct image *image, const uint8_t *likenesses,
                       struct traps *traps)
{
    AUTO_FREE bool *may_be_data = find_data_in_code(image);
    FOR_EACH (function, image->functions, image->function_count) {
        const struct section *section = image_section_at(image, function->extent.address);
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            const struct item *item = &image->instructions.items[i];
            if (likenesses[i] == ALIKE)
                continue;
            if (may_be_data[function - image->functions] ||
                (image->machine == EM_AARCH64 && item->size != 4)) {
                diff->doubt = diff->doubt ? diff->doubt : "what may be data among its code differs";
                break;
            }
            traps_add(traps, section->offset + (item->address - section->address),
                      likenesses[i] == OTHER_PLACE);
        }
    }
}

static bool has_moved(const struct correspondence *map, bool counts_data)
{
    FOR_EACH (item, map->base->instructions.items, map->base->instructions.count)
        if (item->partner != NO_INDEX &&
            item->address != map->head->instructions.items[item->partner].address)
            return true;
    for (size_t i = 0; counts_data && i < map->base->section_count; i++) {
        const struct section *head = map->sections[i].head;
        if (!head || head->address != map->base->sections[i].address ||
            head->size != map->base->sections[i].size)
            return true;
    }
    return false;
}

static void compare_images(struct code_diff *diff, struct image *base, struct image *head)
{
    functions_pair(base, head);
    AUTO(correspondence) map = {0};
    correspondence_init(&map, base, head);
    if (map.data_differs)
        diff->doubt = "its data differs";
    else if (!correspondence_of_all(&map, &base->facts, &head->facts))
        diff->doubt = "it is loaded in another way";
    else if (!exports_agree(&map))
        diff->doubt = "it exports other symbols";
    uint8_t *likenesses[] = {alloc_zeroed(base->instructions.count, 1),
                             alloc_zeroed(head->instructions.count, 1)};
    compare_instructions(&map, likenesses);
    list_traps(diff, base, likenesses[0], &diff->traps[0]);
    list_traps(diff, head, likenesses[1], &diff->traps[1]);
    FREE_EACH(likenesses[0], likenesses[1]);
    diff->moved = has_moved(&map, !diff->doubt);
    diff->is_library = !base->is_program;
    diff->is_native = base->machine == NATIVE_MACHINE;
}

void code_diff_init(struct code_diff *diff, struct mapping *base, struct mapping *head)
{
    *diff = (struct code_diff){0};
    elf_version(EV_CURRENT);
    Elf *elves[] = {elf_memory((char *)base->bytes, base->length),
                    elf_memory((char *)head->bytes, head->length)};
    compare_segments(diff, elves, (struct mapping *[]){base, head});
    elf_end(elves[0]);
    elf_end(elves[1]);
}

void code_diff_search(struct code_diff *diff, struct mapping *base, struct mapping *head)
{
    struct image images[2] = {0};
    diff->doubt = load(&images[0], base);
    diff->doubt = diff->doubt ? diff->doubt : load(&images[1], head);
    if (!diff->doubt && images[0].machine != images[1].machine)
        diff->doubt = "it is for another machine";
    if (!diff->doubt)
        compare_images(diff, &images[0], &images[1]);
    image_release(&images[0]);
    image_release(&images[1]);
}

void code_diff_release(struct code_diff *diff)
{
    FREE_EACH(diff->traps[0].items, diff->traps[1].items);
    *diff = (struct code_diff){0};
}

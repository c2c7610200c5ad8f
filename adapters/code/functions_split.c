#include <elf.h>
#include <sys/param.h>

#include "adapters/code/decode.h"
#include "adapters/code/functions.h"
#include "adapters/code/unwind_tables.h"

enum { LONGEST_STUB = 24 };

static void decode(const struct image *image, const struct section *section, uint32_t address,
                   uint32_t size, struct items *items)
{
    const uint8_t *bytes = section->bytes + (address - section->address);
    if (image->machine == EM_X86_64)
        decode_x86_64(image, bytes, address, size, items);
    else
        decode_aarch64(bytes, address, size, items);
}

/* Padding that nothing runs into is left out, because it changes as code moves. */
static void add_function(struct image *image, const struct section *section, struct extent extent,
                         bool declared)
{
    struct items *all = &image->instructions;
    size_t first = all->count;
    decode(image, section, extent.address, extent.size, all);
    struct function function = {extent, declared, .first = (uint32_t)first, .partner = NO_INDEX};
    bool reached = declared;
    size_t end = all->count;
    while (!declared && end > first && all->items[end - 1].flow == FLOW_FILL)
        end--;
    for (size_t i = first; i < end; i++) {
        struct item item = all->items[i];
        if (!reached && item.flow == FLOW_FILL)
            continue;
        reached = item.flow < FLOW_END;
        function.jumps_by_table |= item.flow == FLOW_COMPUTED;
        function.hash = key_mix(function.hash, item.key);
        all->items[first + function.count++] = item;
    }
    all->count = first + function.count;
    if (function.count)
        *ARRAY_PUSH(image->functions, image->function_count) = function;
}

/* A symbol and an entry in the unwind table, or several symbols, may describe one function. */
static struct extent merge_next(const struct extents *declared, size_t *next, uint32_t limit)
{
    struct extent merged = declared->items[(*next)++];
    for (; *next < declared->count && declared->items[*next].address == merged.address; ++*next) {
        merged.size = MAX(merged.size, declared->items[*next].size);
        merged.handlers = MAX(merged.handlers, declared->items[*next].handlers);
    }
    if (*next < declared->count)
        limit = MIN(limit, declared->items[*next].address);
    merged.size = MIN(merged.size, limit - merged.address);
    return merged;
}

static void split_section(struct image *image, const struct section *section)
{
    const struct extents *declared = &image->declared;
    uint32_t end = section->address + section->size;
    size_t next =
        PARTITION_POINT(i, declared->count, declared->items[i].address < section->address);
    for (uint32_t at = section->address; at < end;) {
        uint32_t start = next < declared->count ? MIN(declared->items[next].address, end) : end;
        struct extent extent =
            start > at ? (struct extent){at, start - at, 0, 0} : merge_next(declared, &next, end);
        add_function(image, section, extent, start == at);
        at += extent.size;
    }
}

const char *functions_split(struct image *image)
{
    FOR_EACH (section, image->sections, image->section_count)
        if (section->kind == SECTION_CODE)
            split_section(image, section);
    FOR_EACH (function, image->functions, image->function_count)
        if (function->extent.handlers && !unwind_tables_read_handlers(image, function))
            return "its exception tables are of an unknown kind";
    return NULL;
}

uint32_t functions_stub_slot(const struct image *image, uint32_t address)
{
    const struct section *section = image_section_at(image, address);
    struct items stub = {0};
    decode(image, section, address, MIN(LONGEST_STUB, section->address + section->size - address),
           &stub);
    uint32_t slot = 0;
    FOR_EACH (item, stub.items, stub.count)
        slot = !slot && item->reference == REFERS_LOAD ? item->target : slot;
    free(stub.items);
    return slot;
}

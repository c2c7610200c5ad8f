#include "adapters/code/image.h"

const struct section *image_section_at(const struct image *image, uint32_t address)
{
    size_t after = PARTITION_POINT(i, image->section_count, image->sections[i].address <= address);
    const struct section *section = after ? &image->sections[after - 1] : NULL;
    return section && address - section->address < section->size ? section : NULL;
}

const struct function *image_function_at(const struct image *image, uint32_t address)
{
    size_t after =
        PARTITION_POINT(i, image->function_count, image->functions[i].extent.address <= address);
    const struct function *function = after ? &image->functions[after - 1] : NULL;
    return function && address - function->extent.address < function->extent.size ? function : NULL;
}

size_t items_from(const struct items *items, uint32_t address)
{
    return PARTITION_POINT(i, items->count, items->items[i].address < address);
}

uint32_t image_instruction_at(const struct image *image, uint32_t address)
{
    const struct items *all = &image->instructions;
    size_t index = items_from(all, address);
    return index < all->count && all->items[index].address == address ? (uint32_t)index : NO_INDEX;
}

static int by_address_then_key(const void *left, const void *right)
{
    const struct item *a = left;
    const struct item *b = right;
    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->key, b->key);
}

void items_sort(struct items *items)
{
    SORT(items->items, items->count, by_address_then_key);
}

static int by_address_then_name(const void *left, const void *right)
{
    const struct extent *a = left;
    const struct extent *b = right;
    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(b->name, a->name);
}

void extents_sort(struct extents *extents)
{
    SORT(extents->items, extents->count, by_address_then_name);
}

void image_release(struct image *image)
{
    FOR_EACH (section, image->sections, image->section_count)
        free(section->name);
    FOR_EACH (function, image->functions, image->function_count)
        free(function->handlers.items);
    FREE_EACH(image->sections, image->facts.items, image->exports.items, image->pointers.items,
              image->variables.items, image->declared.items, image->instructions.items,
              image->functions);
    *image = (struct image){0};
}

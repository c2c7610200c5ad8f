#include "core/profile/instructions.h"

#include "core/base/alloc.h"

const struct instruction *instructions_find(const struct instructions *instructions,
                                            uint64_t address)
{
    const struct instruction *items = instructions->items;
    size_t found = PARTITION_POINT(at, instructions->count, items[at].address < address);
    return found < instructions->count && items[found].address == address ? &items[found] : NULL;
}

void instructions_release(struct instructions *instructions)
{
    FOR_EACH (instruction, instructions->items, instructions->count)
        free(instruction->text);
    free(instructions->items);
    *instructions = (struct instructions){0};
}

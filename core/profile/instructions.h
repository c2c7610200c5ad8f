/* Disassembled code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct instruction {
    uint64_t address;
    char *text;
};

/* By address. */
struct instructions {
    struct instruction *items;
    size_t count;
};

/* NULL if none starts there. */
const struct instruction *instructions_find(const struct instructions *instructions,
                                            uint64_t address);
void instructions_release(struct instructions *instructions);

/* Stretches of addresses that do not overlap. A JIT compiler reuses its memory, so a new one takes
 * the place of all that it touches. Zeroed, it is empty. */
#pragma once

#include <stdint.h>

/* The first member of a struct that is one block of memory. */
struct code_range {
    uint64_t start;
    uint64_t end;
};

struct code_ranges {
    void *tree;
};

/* Takes the range. One that is empty is dropped. */
void code_ranges_add(struct code_ranges *ranges, struct code_range *range);
/* The struct that holds the address, or NULL. It lasts until the next addition. */
const void *code_ranges_find(const struct code_ranges *ranges, uint64_t address);
void code_ranges_release(struct code_ranges *ranges);

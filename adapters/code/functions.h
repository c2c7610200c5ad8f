/* Splits an image's code into functions, and pairs them and their instructions with another's. */
#pragma once

#include "adapters/code/image.h"

/* Every byte of code but padding then belongs to one. Returns NULL, or why it cannot be done. */
const char *functions_split(struct image *image);
/* The GOT entry that the PLT entry at this address jumps through, or 0. */
uint32_t functions_stub_slot(const struct image *image, uint32_t address);

/* Sets each `partner`. Partners have equal keys, and nothing more is promised: a bad guess only
 * makes more of the code look different. */
void functions_pair(struct image *base, struct image *head);

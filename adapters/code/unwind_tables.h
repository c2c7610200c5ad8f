/* Reads .eh_frame for where functions lie, and .gcc_except_table for what they catch. */
#pragma once

#include "adapters/code/image.h"

/* Adds to the image's `declared`. Both return false for what they do not understand. */
bool unwind_tables_read_functions(struct image *image, const unsigned char *elf_identity);
/* Fills the function's `handlers`: its ranges of calls, their landing pads and the types caught. */
bool unwind_tables_read_handlers(const struct image *image, struct function *function);

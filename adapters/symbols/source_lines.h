/* From an address in one ELF file to its source line. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct Dwfl_Module;

/* Zeroed, it is valid: the debug information is indexed at the first question. */
struct source_lines {
    bool indexed;
    struct unit_range *ranges;
    size_t count;
};

/* The source file's path, which the caller frees, or NULL. */
char *source_lines_find(struct source_lines *lines, struct Dwfl_Module *file, uint64_t address,
                        unsigned *line);
void source_lines_release(struct source_lines *lines);

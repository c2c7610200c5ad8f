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
    struct unit_calls *units; /* those in which inlined calls have been looked for */
    size_t unit_count;
};

/* The source file's path, which the caller frees, or NULL. */
char *source_lines_find(struct source_lines *lines, struct Dwfl_Module *file, uint64_t address,
                        unsigned *line);
/* If `*path` and `*line`, as found above, are in a standard library's source, moves them to where
 * the program's own source called the code that was inlined there. */
void source_lines_leave_library(struct source_lines *lines, struct Dwfl_Module *file,
                                uint64_t address, char **path, unsigned *line);
void source_lines_release(struct source_lines *lines);

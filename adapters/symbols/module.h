/* One ELF file. It is opened at the first question, and one that cannot be read answers none.
 * Addresses here are the file's own, as objdump shows them. */
#pragma once

#include <sys/stat.h>

#include "adapters/symbols/frame_table.h"
#include "adapters/symbols/source_lines.h"
#include "adapters/symbols/symbol_table.h"

#define VDSO_PATH "[vdso]"

struct address_space;

struct segment {
    uint64_t address;
    uint64_t offset;
    uint64_t size;
};

struct module {
    char *path;
    const char *name;   /* the last part of `path` */
    struct stat status; /* zeroed if there is no such file */
    bool opened;

    struct Dwfl *session;
    struct Dwfl_Module *file; /* NULL if it cannot be read */
    const unsigned char *image;
    struct segment *segments;
    size_t segment_count;
    struct segment arm_index; /* .ARM.exidx */
    uint64_t entry;
    struct symbol_table symbols;
    struct symbol_table stubs;
    struct source_lines lines;
    struct frame_table *frames;
};

struct module *module_new(const char *path, const struct stat *status);
/* Opens the file, so it comes before the questions below. Gives the offset if it cannot tell. */
uint64_t module_address(struct module *module, uint64_t file_offset);
/* 0 where the file has none. */
uint32_t module_word(const struct module *module, uint64_t address);
void module_free(struct module *module);

struct place {
    struct module *module; /* NULL where nothing is mapped */
    uint64_t address;
};

struct place address_space_place(struct address_space *space, uint64_t address);

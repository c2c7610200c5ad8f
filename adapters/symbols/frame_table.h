/* The DWARF call frame information of one ELF file. */
#pragma once

#include <stdint.h>

struct Dwarf_Frame_s;
struct Dwfl_Module;
struct frame_table;

/* `fd` is open on the same file, and is needed only during the call. */
struct frame_table *frame_table_new(struct Dwfl_Module *file, int fd);
/* The rules at an address, which live until the next call, or NULL. A NULL table has none. */
struct Dwarf_Frame_s *frame_table_find(struct frame_table *table, uint64_t address);
void frame_table_free(struct frame_table *table);

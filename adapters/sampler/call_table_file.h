/* benchreg's side of the file in which a preloaded library counts. */
#pragma once

#include "adapters/sampler/hooks/call_table.h"
#include "adapters/symbols/symbols.h"
#include "core/base/error.h"
#include "core/base/string_list.h"

#define CAVEAT_PATHS_MERGED "paths-merged"
#define OTHER_PATHS_FUNCTION "[other paths]"

/* Makes an empty one in `folder`, and puts its path in that variable of `env`. */
bool call_table_create(const char *folder, const char *variable, struct string_list *env,
                       struct error *err);
const struct call_table *call_table_open(const char *folder, struct error *err);
void call_table_close(const struct call_table *table);

/* Of the cells in use, with the one that stands for none. */
size_t call_table_cell_count(const struct call_table *table);
/* The text that follows a cell. The caller frees it. */
char *cell_text(const struct cell *cell, size_t text_cells);
/* An address space that holds just the mapping of that cell. */
struct address_space *cell_mapping(const struct cell *cell, size_t text_cells,
                                   struct symbols *symbols);

/* The hooks' side of the call table. All but attaching is safe in a signal handler. The names have
 * a prefix because the static library puts them in users' programs. */
#pragma once

#include <stdint.h>

#include "adapters/sampler/hooks/call_table.h"

/* NULL if benchreg is not listening. Call it once. */
struct call_table *benchreg_cells_attach(const char *variable);
/* A copy of the cell, with so many empty ones after it; 0 if they do not fit below `limit`. */
uint32_t benchreg_cells_add(struct call_table *table, const struct cell *cell, uint32_t text_cells,
                            uint32_t limit);
/* The cell of the mapping that holds the address; 0 if there is none, or no room. */
uint32_t benchreg_cells_find_mapping(struct call_table *table, uintptr_t address, uint32_t epoch);
/* A cell for the calling thread; 0 if there is no room. */
uint32_t benchreg_cells_add_thread(struct call_table *table);
/* The cell of a call from `parent`, which is a path or the thread; 0 if there is no room. */
uint32_t benchreg_cells_find_path(struct call_table *table, uint32_t thread, uint32_t parent,
                                  uintptr_t address);
void benchreg_cells_add_span(struct call_table *table, uint32_t path, uint64_t start_ns,
                             uint64_t end_ns);

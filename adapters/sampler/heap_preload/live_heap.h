/* One process's live blocks, and its counts in the call table. The caller keeps a thread from
 * coming in twice, as it would if a function called from here allocated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "adapters/sampler/hooks/call_table.h"

/* False if benchreg is not listening. Nothing else may be called before it has succeeded. */
bool live_heap_open(void);

void live_heap_add(const void *block, size_t size, uintptr_t caller);
/* Gives what live_heap_restore() needs, if the block turns out to be still there. */
uint64_t live_heap_remove(const void *block);
void live_heap_restore(const void *block, uint64_t removed);

void live_heap_before_fork(void);
void live_heap_after_fork(bool in_child);

void live_heap_note_mapped(size_t size);
/* The program is about to start. What the allocator mapped as it set itself up is forgotten. */
void live_heap_note_start(uint32_t flags);
void live_heap_note_unloading(void);
/* The caller sets the cell's pid for as long as the exec may succeed. NULL if there is no room.
 * It takes no lock, as it is called between vfork and exec. */
struct cell *live_heap_note_exec(const char *program);

/* What a call table says of the processes of one run, and of their heaps. */
#pragma once

#include <sys/types.h>

#include "adapters/sampler/hooks/call_table.h"
#include "core/base/error.h"
#include "core/base/string_list.h"

/* One program in one process: an exec starts another. */
struct heap_process {
    size_t cell;
    pid_t pid;
    char *program; /* its path; "" if that is not known */
    uint32_t flags;
    uint64_t peak_bytes;
    uint64_t mapped_bytes; /* that it took from the kernel, other than through malloc */
};

struct heap_census {
    const struct call_table *table;
    size_t cell_count;
    unsigned char *kinds;           /* of each cell; CELL_UNUSED for text */
    struct heap_process *processes; /* in the order of their cells */
    size_t process_count;
    const struct heap_process *largest; /* by its peak; NULL if there is none */
    struct string_list unseen;          /* programs that were started, and counted nothing */
    uint64_t allocations;
    uint64_t allocated_bytes;
};

/* `command` is what the process `first` set out to run. Processes may still be counting. */
bool heap_census_init(struct heap_census *census, const struct call_table *table, pid_t first,
                      const char *command, struct error *err);
/* CELL_UNUSED for a position that is out of bounds. */
enum cell_kind heap_census_kind(const struct heap_census *census, size_t position);
/* The one of that cell, or NULL. */
const struct heap_process *heap_census_process(const struct heap_census *census, size_t cell);
void heap_census_release(struct heap_census *census);

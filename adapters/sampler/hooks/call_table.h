/* The file in which programs count their calls: an instrumented one's own, or those of malloc.
 *
 * benchreg makes it, sparse and zeroed. Every process maps it shared and counts in place, so
 * nothing has to be written at the end, and a crash, _exit or exec loses no call. The layout is
 * the same for 32- and 64-bit programs. */
#pragma once

#include <stdint.h>

/* The layout's version is in the name, so that a program linked with other hooks ignores it. */
#define CALL_TABLE_VARIABLE "BENCHREG_CALLS_V1"

enum {
    CALL_TABLE_CELLS = 1 << 20,
    /* Past this a new path is not kept, and the rest goes to counting by function alone. */
    CALL_TABLE_CELLS_FOR_PATHS = CALL_TABLE_CELLS / 4 * 3,
    CALL_TABLE_DEPTH = 1000,
    /* Each batch of spans takes only calls four times as long as the one before did. */
    CALL_TABLE_SPAN_BATCH = 8192,
    CALL_TABLE_SPANS = 14 * CALL_TABLE_SPAN_BATCH,
};

enum cell_kind {
    CELL_UNUSED,
    CELL_THREAD,
    CELL_PATH,
    CELL_OTHER_PATHS,
    CELL_MAPPING,
    /* The rest are the heap's. There, an outermost path has no parent. */
    CELL_PROCESS, /* its parent is the one that forked it, or none after an exec */
    CELL_EXEC,    /* of a program that should soon have a CELL_PROCESS with the same pid */
    CELL_SITE,    /* what one process allocated at its parent, which is a path or none */
};

/* Cells refer to each other by position; 0 is none. A parent comes before its children. */
struct cell {
    uint32_t kind; /* written last */
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    union {
        struct {
            int32_t pid;
            int32_t tid;
            uint32_t current; /* the path that it is in, or the thread itself */
            uint32_t other_paths;
            uint64_t latest_ns;
            uint64_t unplaced_calls; /* made by a signal handler that interrupted a hook */
            char name[16];
        } thread;
        struct {
            uint64_t address;
            uint64_t calls;
            uint64_t self_ns;
            uint64_t entered_ns;
            uint32_t mapping;
            uint32_t epoch;
        } path;
        struct {
            uint64_t start;
            uint64_t end;
            uint32_t epoch;
            uint32_t text_cells; /* which follow, and hold its line of /proc/self/maps */
        } mapping;
        struct {
            uint64_t peak_bytes;
            uint64_t peaks; /* moves at each new one */
            uint64_t mapped_bytes;
            int32_t pid; /* 0: the exec failed */
            uint32_t flags;
            uint32_t text_cells; /* which follow, and hold its path */
        } program;
        struct {
            uint64_t allocations;
            uint64_t allocated_bytes;
            uint64_t live_bytes;
            uint64_t
                peak_bytes; /* at the process's peak, if their `peaks` agree; else live_bytes */
            uint64_t peaks;
            uint32_t process;
        } site;
    };
};
_Static_assert(sizeof(struct cell) == 64, "threads must not share a cache line");

struct span {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t path; /* written last */
};

struct call_table {
    uint32_t cell_count;
    uint32_t lost_calls; /* a flag, as the next is */
    uint32_t too_deep;
    _Alignas(64) uint32_t span_count;
    uint32_t largest_heap_kib;
    _Alignas(64) uint32_t epoch; /* moves when an address may have changed its meaning */
    _Alignas(64) struct span spans[CALL_TABLE_SPANS];
    struct cell cells[CALL_TABLE_CELLS];
};

/* The shortest call that becomes a span once there are so many. */
static inline uint64_t call_table_shortest_span_ns(uint32_t span_count)
{
    uint32_t batch = span_count / CALL_TABLE_SPAN_BATCH;
    return batch ? (uint64_t)250 << (2 * batch) : 0;
}

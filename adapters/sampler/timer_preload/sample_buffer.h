/* A file that benchreg and every sampled process map, and through which samples reach benchreg.
 * It takes no lock and no descriptor, so a process may fork, exec, close all its files or be
 * killed at any moment. */
#pragma once

#include "adapters/symbols/registers.h"

#define SAMPLE_BUFFER_VARIABLE "BENCHREG_TIMER_BUFFER"

enum { SLOT_MAPS_BYTES = 64 << 10, SLOT_STACK_BYTES = 128 << 10 };

enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_FULL };

/* One sample. After it come the stack's bytes, and then the text of the maps and a NUL. */
struct tick {
    uint64_t time_ns;
    uint64_t cpu_ns; /* that the thread has used since its last tick */
    uint32_t pid;
    uint32_t tid;
    char command[16];
    struct registers registers;
    uint32_t stack_bytes;
    uint32_t maps_bytes; /* the executable lines of /proc/self/maps; 0: as they were */
};

struct slot {
    uint32_t state;
    struct tick tick;
    unsigned char bytes[SLOT_STACK_BYTES + SLOT_MAPS_BYTES];
};

struct sample_buffer {
    uint64_t period_ns;
    uint32_t slot_count;
    uint32_t programs; /* that have loaded the library */
    uint32_t lost;     /* ticks that found no free slot */
    struct slot slots[];
};

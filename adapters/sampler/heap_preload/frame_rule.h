/* How to get from a frame to its caller's, in the few forms that compilers nearly always use.
 * libgcc's unwinder works this out afresh at every frame, which is most of its cost. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define HAS_FRAME_RULES 1
#else
#define HAS_FRAME_RULES 0
#endif

enum frame_kind {
    FRAME_UNKNOWN, /* the code has no unwind tables */
    FRAME_OUTERMOST,
    FRAME_FROM_SP,
    FRAME_FROM_FP,
    FRAME_INTRICATE, /* such as a signal's, which only a whole unwinder can pass */
};

struct frame_rule {
    uint32_t kind;
    int32_t cfa_offset;    /* from that register to the caller's stack pointer */
    int32_t return_offset; /* from there to where the return address was saved */
    int32_t fp_offset;     /* and the frame pointer; 0: it is still in its register */
    uint64_t function;     /* where it starts */
};

/* Reads it from the .eh_frame of the code that is loaded there. */
struct frame_rule frame_rule_read(uintptr_t return_address);

/* The system call that a thread is blocked in, from /proc/TID/syscall, and what can end it. */
#pragma once

#include "adapters/sampler/wait_history.h"

struct blocked_call {
    char name[32];
    uint64_t sp;
    uint64_t pc;
    double deadline_s; /* on clock_now_s(): the earliest at which its time can be up */
};

enum call_reading { CALL_READ, CALL_OVER, CALL_HIDDEN };

/* The thread is in `state`, S or D, and blocked no earlier than `since_s`. `memory` is its
 * /proc/TID/mem. Fills in the kind of `wait`, as it is if the deadline does not end it. */
enum call_reading blocked_call_read(pid_t thread, char state, int memory, double since_s,
                                    struct blocked_call *call, struct wait *wait);

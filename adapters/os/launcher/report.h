/* What the launcher says of a child that has ended. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct child_usage {
    int64_t wall_ns;
    int64_t user_ns;
    int64_t sys_ns;
    int64_t queue_ns; /* runnable, but waiting for a CPU; below 0 where the kernel does not say */
    int64_t max_rss_bytes;
    int64_t page_faults;
    int64_t context_switches;
};

/* The steps between fork and exec that can fail. */
enum child_step {
    STEP_NONE,
    STEP_FORK,
    STEP_CWD,
    STEP_STDIN,
    STEP_OUTPUT,
    STEP_FILTER,
    STEP_EXEC,
};

struct child_report {
    int wait_status;
    enum child_step failed_step;
    int step_errno;
    int pin_errno;    /* not 0: it ran, but unpinned */
    int layout_errno; /* not 0: it ran, but with a random layout */
    bool timed_out;
    bool left_survivors; /* processes outlived it; unless spared, they were killed */
    bool left_group;     /* a descendant was seen in another process group */
    int64_t end_ns;      /* on CLOCK_MONOTONIC */
    struct child_usage usage;
};

/* The CPU time and memory that a tree of running processes has used. */
#pragma once

#include "adapters/os/live_tree.h"

/* Zeroed, nothing has been read. Only the difference between two readings of a time has meaning. */
struct tree_usage {
    int64_t cpu_ns;     /* of every thread and process, also those that have ended */
    int64_t sys_ns;     /* the kernel's part, in ticks */
    int64_t peak_bytes; /* the sum of the living processes' peaks */
    const char *doubt;  /* why `cpu_ns` is not exact here, or NULL */
    /* Kept from one reading to the next: */
    bool begun;
    struct reaper *reapers;
    size_t reaper_count;
    int *counters;
    size_t counter_count;
    int64_t uncounted_ns; /* used before those were opened */
};

/* A process that has reaped a child since the last reading is stopped for an instant. */
void tree_usage_read(struct tree_usage *usage, pid_t launcher, const struct live_tree *tree);
void tree_usage_release(struct tree_usage *usage);

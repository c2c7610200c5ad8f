/* From a blocked thread's stack to the program's function that waits, and what it waits in. */
#pragma once

#include "adapters/sampler/wait_watch.h"

struct wait_stack {
    size_t node;    /* in the recording's profile */
    size_t address; /* of the call, among its address costs; or SIZE_MAX */
    char *waits_in; /* such as "usleep (clock_nanosleep)"; the caller's to free */
    bool is_lock;
};

/* Adds the stack to the recording's profile, at no cost, and without the system's own frames. */
struct wait_stack wait_stack_add(struct recording *recording, const struct wait_record *record);

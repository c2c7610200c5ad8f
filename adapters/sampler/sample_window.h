/* The part of a program's life whose samples are kept, for a server that outlives one run. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Samples are digested on another thread, and later than they were taken. */
struct sample_window {
    pthread_mutex_t lock;
    uint64_t from_ns; /* on CLOCK_MONOTONIC */
    uint64_t until_ns;
};

#define SAMPLE_WINDOW_CLOSED                                                                       \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, 0, 0                                                            \
    }

/* Opens or closes it now, unless it is so already. Opening forgets the previous time. */
void sample_window_set(struct sample_window *window, bool open);
/* NULL holds every time. */
bool sample_window_holds(struct sample_window *window, uint64_t time_ns);

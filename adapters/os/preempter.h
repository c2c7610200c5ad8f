/* Makes the programs on one CPU take shorter turns. The kernel switches between two that compute
 * only every few milliseconds, but chooses anew whenever a third has woken and gone back to sleep.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* It must not be moved. Zeroed, it does nothing. */
struct preempter {
    pthread_t thread;
    int cpu;
    bool running;
    atomic_bool stopping;
};

/* If it cannot, turns keep their usual length. */
void preempter_start(struct preempter *preempter, int cpu);
void preempter_release(struct preempter *preempter);

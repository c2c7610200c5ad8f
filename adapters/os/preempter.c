#include "adapters/os/preempter.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

static const struct timespec TURN = {.tv_nsec = 400000};

static void *wake_often(void *argument)
{
    struct preempter *preempter = argument;
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)preempter->cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) == 0)
        while (!preempter->stopping)
            nanosleep(&TURN, NULL);
    return NULL;
}

void preempter_start(struct preempter *preempter, int cpu)
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    preempter->cpu = cpu;
    preempter->running = pthread_create(&preempter->thread, NULL, wake_often, preempter) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

void preempter_release(struct preempter *preempter)
{
    preempter->stopping = true;
    if (preempter->running)
        pthread_join(preempter->thread, NULL);
    preempter->running = false;
}

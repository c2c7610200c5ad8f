/* The library that the timer sampler preloads. Each thread gets a timer on its own CPU clock, and
 * on each SIGPROF copies its registers and stack to the sample buffer. Nothing is unwound here,
 * because no unwinder is safe in a signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <time.h>

#include "adapters/sampler/timer_preload/sample_buffer.h"

#define EXPORTED __attribute__((visibility("default")))

struct ticking_thread {
    timer_t timer;
    bool has_timer;
    uintptr_t stack_low;
    uintptr_t stack_high;
    uint64_t charged_cpu_ns;
    uint64_t maps_due_cpu_ns;
};

/* Starts the library, unless that is done. NULL if this process is not to be sampled. */
struct sample_buffer *timer_buffer(void);
/* Takes a sample, if the signal is from this thread's timer. */
bool timer_accept(const siginfo_t *info, const ucontext_t *context);

uint64_t tick_clock_ns(clockid_t clock);
/* Async-signal-safe, and no cancellation point. */
void tick_post(struct sample_buffer *buffer, struct ticking_thread *thread,
               const ucontext_t *context);

/* Installs the handler for SIGPROF in this process, where the program cannot remove it. */
void disposition_take(void);
/* After a fork, which has copied the handler. */
void disposition_inherit(void);

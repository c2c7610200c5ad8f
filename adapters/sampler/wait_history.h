/* When each thread of a process tree was blocked, and which of those waits held the command up.
 * Time is in ticks: the moments at which every thread was looked at. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* What ended a wait, from the least sign that the cause lay outside the tree to the most. */
enum wait_ending {
    ENDED_BY_TREE,   /* as a private futex, a pipe and wait4 must be */
    ENDED_BY_ANYONE, /* a shared futex, a signal */
    ENDED_BY_POLLED, /* one of several descriptors */
    ENDED_BY_PEER,   /* whoever is at the other end of a descriptor */
    ENDED_BY_ITSELF, /* its time was up, or the disk was done */
};

enum wait_target { WAITS_FOR_ANY, WAITS_FOR_THREAD, WAITS_FOR_CHILD };

struct wait {
    size_t first; /* the ticks at which it was seen */
    size_t last;
    double first_s; /* what its first tick stands for */
    enum wait_ending ending;
    enum wait_target target;
    bool timed;
    bool is_sleep; /* or a wait for the disk: it is no thread's way to be idle */
    bool is_lock;
    size_t stack; /* equal for equal call stacks; 0 if unknown */

    /* Set by wait_history_blame(): */
    size_t blamed_ticks;
    double blamed_s;
    bool traced;
    struct watched_thread *waker; /* or NULL */
};

#define STILL_ALIVE SIZE_MAX

struct watched_thread {
    pid_t process;
    pid_t id;
    pid_t parent; /* of its process */
    size_t born;  /* the first tick at which it was there */
    size_t gone;  /* the first at which it no longer was */
    struct wait *waits;
    size_t wait_count;
};

struct wait_history {
    double *tick_s; /* the time that each tick stands for */
    size_t tick_count;
    struct watched_thread *threads; /* as they came; the first is the command's own */
    size_t thread_count;
};

/* Gives each moment of the command's life to at most one wait. */
void wait_history_blame(struct wait_history *history);
/* A server's threads wait for requests, so only their sleeps, disk waits and locks count. */
void wait_history_blame_server(struct wait_history *history);
void wait_history_release(struct wait_history *history);

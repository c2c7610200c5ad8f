/* Looks at every thread of a process tree in /proc, tick by tick, and copies the stack of each that
 * has newly blocked. It stops no thread. */
#pragma once

#include "adapters/sampler/blocked_call.h"
#include "adapters/sampler/recording.h"
#include "adapters/sampler/ring_reader.h"

/* The record that it adds to the reader for a wait. */
struct wait_record {
    size_t thread; /* positions in the history */
    size_t wait;
    pid_t process;
    pid_t id;
    char command[COMMAND_BYTES];
    struct blocked_call call;
    size_t stack_bytes;
    bool has_maps;
    unsigned char bytes[]; /* the stack; then /proc/PID/maps as a string, if that has changed */
};

/* Zero all but the first four. */
struct wait_watch {
    pid_t launcher;
    double period_s;
    struct sample_window *window;
    double tick_began_s; /* at first, when the command was still held */

    struct wait_history history;
    char hidden[COMMAND_BYTES]; /* a program that waited, and could not be looked into */

    struct thread_state *live;
    size_t live_count;
    struct ring_reader *reader;
    double previous_s;
    double due_s;
};

/* Does nothing if the next tick is not yet due. */
void wait_watch_tick(struct wait_watch *watch, struct ring_reader *reader);
/* Ends the history. */
void wait_watch_finish(struct wait_watch *watch);
void wait_watch_release(struct wait_watch *watch);

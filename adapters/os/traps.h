/* Sees whether a process tree reaches chosen instructions, and lets it go on unharmed.
 *
 * The processes run a copy of the file with a breakpoint on each, under ptrace. One that reaches a
 * breakpoint has the instruction put back in its own memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct trap {
    uint64_t offset; /* in the file */
    bool decisive;   /* once one of these is reached, the others no longer matter */
};

struct traps {
    struct trap *items;
    size_t count;
};

/* They must come in the order of their offsets. */
void traps_add(struct traps *traps, uint64_t offset, bool decisive);

struct trapped_file {
    const char *path; /* canonical */
    const struct traps *traps;
    /* What the watch saw, once it has been closed: */
    bool loaded; /* as code, by a process that then exited */
    bool reached;
    size_t passes; /* how often a decisive trap was reached, a pause apart */
};

/* Decisive traps are set again after each pause, until a file has had this many passes. */
struct trap_passes {
    size_t wanted;
    double pause_s;
};

struct trap_watch;

/* The copies, and the originals meanwhile, are kept in `folder`, on the same file system. */
struct trap_watch *trap_watch_open(struct trapped_file *files, size_t count, const char *folder,
                                   struct trap_passes passes);
/* For a child that is held before its exec, once the one before has ended. If it cannot be
 * followed, it runs the originals. `watch` may be NULL, and `child` 0. */
void trap_watch_follow(struct trap_watch *watch, pid_t child);
/* Kills what is left of the processes, and puts the originals back. Returns NULL, or why a child
 * was not followed. */
const char *trap_watch_close(struct trap_watch *watch);

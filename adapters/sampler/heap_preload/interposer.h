/* What the library's stand-ins for libc's functions share. */
#pragma once

#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

typedef int spawn_function(pid_t *pid, const char *program,
                           const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const argv[],
                           char *const env[]);

/* Those that would have been called without this library. */
struct next_functions {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    void *(*mmap64)(void *, size_t, int, int, int, int64_t);
    void *(*sbrk)(intptr_t);
    int (*dlclose)(void *);
    int (*execve)(const char *, char *const[], char *const[]);
    int (*execvpe)(const char *, char *const[], char *const[]);
    int (*fexecve)(int, char *const[], char *const[]);
    spawn_function *posix_spawn;
    spawn_function *posix_spawnp;
    int (*system)(const char *);
    FILE *(*popen)(const char *, const char *);
};

extern struct next_functions next;

/* Fills `next`. False while that is under way: old versions of dlsym() allocate, and do without. */
bool interposer_ready(void);
/* Whether benchreg is listening. */
bool interposer_is_counting(void);
/* Whether this call is to be counted; if so, interposer_leave() must follow. Calls that are made
 * in between, by the allocator, the unwinder or a signal's handler, are not. */
bool interposer_enter(void);
void interposer_leave(void);

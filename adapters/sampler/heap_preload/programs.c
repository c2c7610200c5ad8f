/* Stand-ins for the functions that start programs and unload code. A program that was started, and
 * never loaded this library, is one whose allocations are missing. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapters/sampler/heap_preload/interposer.h"
#include "adapters/sampler/heap_preload/live_heap.h"
#include "adapters/sampler/heap_preload/protocol.h"

static struct cell *announce(const char *program, pid_t pid)
{
    struct cell *cell = interposer_is_counting() && program ? live_heap_note_exec(program) : NULL;
    if (cell)
        cell->program.pid = pid;
    return cell;
}

/* An exec that returns has failed. */
static int withdraw(struct cell *cell, int result)
{
    if (cell)
        cell->program.pid = 0;
    return result;
}

EXPORTED int execve(const char *path, char *const argv[], char *const env[])
{
    struct cell *cell = announce(path, getpid());
    return withdraw(cell, next.execve(path, argv, env));
}

EXPORTED int execvpe(const char *name, char *const argv[], char *const env[])
{
    struct cell *cell = announce(name, getpid());
    return withdraw(cell, next.execvpe(name, argv, env));
}

EXPORTED int fexecve(int fd, char *const argv[], char *const env[])
{
    struct cell *cell = announce(argv[0], getpid());
    return withdraw(cell, next.fexecve(fd, argv, env));
}

/* Before glibc 2.34 there is no next one. */
EXPORTED int execveat(int fd, const char *path, char *const argv[], char *const env[], int flags)
{
    struct cell *cell = announce(path, getpid());
    return withdraw(cell, (int)syscall(SYS_execveat, fd, path, argv, env, flags));
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

EXPORTED int execvp(const char *name, char *const argv[])
{
    return execvpe(name, argv, environ);
}

enum list_form { LIST_PLAIN, LIST_SEARCHED, LIST_WITH_ENV };

static int exec_list(enum list_form form, const char *program, const char *first, va_list rest)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char *argv[count + 1];
    for (size_t i = 0; i <= count; i++)
        argv[i] = i ? va_arg(rest, char *) : (char *)first;
    char *const *env = form == LIST_WITH_ENV ? va_arg(rest, char **) : environ;
    return (form == LIST_SEARCHED ? execvpe : execve)(program, argv, env);
}

#define EXEC_LIST(name, form)                                                                      \
    EXPORTED int name(const char *program, const char *first, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(form, program, first, rest);                                        \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
EXEC_LIST(execl, LIST_PLAIN)
EXEC_LIST(execlp, LIST_SEARCHED)
EXEC_LIST(execle, LIST_WITH_ENV)

#define SPAWN(name)                                                                                \
    EXPORTED int name(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,  \
                      const posix_spawnattr_t *attributes, char *const argv[], char *const env[])  \
    {                                                                                              \
        struct cell *cell = announce(program, 0);                                                  \
        pid_t unasked = 0;                                                                         \
        pid = pid ? pid : &unasked;                                                                \
        int failure = next.name(pid, program, actions, attributes, argv, env);                     \
        if (cell && !failure)                                                                      \
            cell->program.pid = *pid;                                                              \
        return failure;                                                                            \
    }
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

/* libc starts the shell without coming to the stand-ins above, and does not tell its pid. */
static void announce_shell(void)
{
    enum { NO_PROCESS = -1 };
    const char *preloaded = getenv("LD_PRELOAD");
    if (interposer_ready() &&
        !(preloaded && strstr(preloaded, HEAP_LIBRARY_NAME) && getenv(HEAP_TABLE_VARIABLE)))
        announce("/bin/sh", NO_PROCESS);
}

EXPORTED int system(const char *command)
{
    announce_shell();
    return next.system(command);
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    announce_shell();
    return next.popen(command, mode);
}

/* The next library to be loaded often gets the addresses of this one. */
EXPORTED int dlclose(void *handle)
{
    bool is_counting = interposer_is_counting();
    int result = next.dlclose(handle);
    if (is_counting)
        live_heap_note_unloading();
    return result;
}

#include "adapters/sampler/blocked_call.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

enum { ARGUMENT_COUNT = 6 };
enum timeout_form { NO_TIMEOUT, MILLISECONDS, TIMESPEC, TIMEVAL };

/* Any other call waits for a peer or, in state D, for the disk. */
static const struct call_kind {
    const char *names; /* each between spaces */
    struct wait wait;
    enum timeout_form form;
    int timeout_argument;
} kinds[] = {
    {" nanosleep ", {.ending = ENDED_BY_ANYONE, .is_sleep = true}, TIMESPEC, 0},
    {" clock_nanosleep ", {.ending = ENDED_BY_ANYONE, .is_sleep = true}, TIMESPEC, 2},
    {" futex ", {.ending = ENDED_BY_ANYONE}, TIMESPEC, 3},
    {" poll ", {.ending = ENDED_BY_POLLED}, MILLISECONDS, 2},
    {" ppoll ", {.ending = ENDED_BY_POLLED}, TIMESPEC, 2},
    {" select _newselect ", {.ending = ENDED_BY_POLLED}, TIMEVAL, 4},
    {" pselect6 ", {.ending = ENDED_BY_POLLED}, TIMESPEC, 4},
    {" epoll_wait epoll_pwait ", {.ending = ENDED_BY_POLLED}, MILLISECONDS, 3},
    {" epoll_pwait2 ", {.ending = ENDED_BY_POLLED}, TIMESPEC, 3},
    {" rt_sigtimedwait ", {.ending = ENDED_BY_ANYONE, .target = WAITS_FOR_CHILD}, TIMESPEC, 2},
    {" rt_sigsuspend pause ", .wait = {.ending = ENDED_BY_ANYONE, .target = WAITS_FOR_CHILD}},
    {" wait4 waitid ", .wait = {.ending = ENDED_BY_TREE, .target = WAITS_FOR_CHILD}},
    {" vfork clone clone3 exit exit_group ", .wait = {.ending = ENDED_BY_TREE}},
    {" flock fcntl fcntl64 semop ", .wait = {.ending = ENDED_BY_PEER, .is_lock = true}},
    {" fsync fdatasync sync syncfs msync ", .wait = {.ending = ENDED_BY_ITSELF, .is_sleep = true}},
};

static bool is_among(const char *name, const char *names)
{
    AUTO_FREE char *word = alloc_format(" %s ", name);
    return strstr(names, word);
}

static const struct call_kind *kind_of(const char *name)
{
    FOR_EACH (kind, kinds, COUNT_OF(kinds))
        if (is_among(name, kind->names))
            return kind;
    return NULL;
}

/* `wide`: a 32-bit system's call for 64-bit times. */
static double read_timeout_s(enum timeout_form form, uint64_t argument, bool wide, int memory)
{
    if (form == MILLISECONDS)
        return (int32_t)argument < 0 ? INFINITY : (int32_t)argument / 1e3;
    double unit_s = form == TIMEVAL ? 1e-6 : 1e-9;
    int64_t wide_parts[2];
    long parts[2];
    size_t size = wide ? sizeof wide_parts : sizeof parts;
    if (!argument ||
        pread(memory, wide ? (void *)wide_parts : parts, size, (off_t)argument) != (ssize_t)size)
        return INFINITY;
    return wide ? (double)wide_parts[0] + (int32_t)wide_parts[1] * unit_s
                : (double)parts[0] + (double)parts[1] * unit_s;
}

/* Whether the call's timeout is a moment on a clock, and not a length. */
static bool is_absolute(const char *name, const uint64_t *arguments, clockid_t *clock)
{
    int operation = (int)arguments[1];
    int command = operation & FUTEX_CMD_MASK;
    if (string_equal(name, "futex")) {
        bool is_real = operation & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI;
        *clock = is_real ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        return command != FUTEX_WAIT;
    }
    *clock = (clockid_t)arguments[0];
    return string_equal(name, "clock_nanosleep") && operation & TIMER_ABSTIME;
}

static double deadline_of(const char *name, const uint64_t *arguments, double timeout_s,
                          double since_s)
{
    clockid_t clock;
    struct timespec now;
    if (!is_absolute(name, arguments, &clock))
        return since_s + timeout_s;
    return clock_gettime(clock, &now) == 0
               ? clock_now_s() + timeout_s - (double)now.tv_sec - (double)now.tv_nsec / 1e9
               : INFINITY;
}

/* The command inherits no pipe that another program writes to. */
static void consider_descriptor(pid_t thread, int fd, struct wait *wait)
{
    AUTO_FREE char *link = alloc_format("/proc/%d/fd/%d", thread, fd);
    char target[32] = "";
    if (readlink(link, target, sizeof target - 1) < 0)
        return;
    if (string_starts_with(target, "pipe:") || strstr(target, ":[eventfd]"))
        wait->ending = ENDED_BY_TREE;
    else if (strstr(target, ":[timerfd]"))
        wait->ending = ENDED_BY_ITSELF;
}

static void consider_arguments(pid_t thread, const char *name, const uint64_t *arguments,
                               struct wait *wait)
{
    if (string_equal(name, "futex") && arguments[1] & FUTEX_PRIVATE_FLAG)
        *wait = (struct wait){.ending = ENDED_BY_TREE, .target = WAITS_FOR_THREAD};
    else if (is_among(name, " read readv write writev splice "))
        consider_descriptor(thread, (int)arguments[0], wait);
    else if (is_among(name, " select _newselect pselect6 ") && !(int)arguments[0])
        wait->is_sleep = true;
}

/* Gives whether the name ended in _time64, which it cuts off. */
static bool name_call(long number, struct blocked_call *call)
{
    AUTO_FREE char *name =
        number < 0 ? NULL : seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, (int)number);
    char *suffix = name ? strstr(name, "_time64") : NULL;
    if (suffix)
        *suffix = '\0';
    if (name || number < 0)
        snprintf(call->name, sizeof call->name, "%s", name ? name : "page fault");
    else
        snprintf(call->name, sizeof call->name, "system call %ld", number);
    return suffix;
}

enum call_reading blocked_call_read(pid_t thread, char state, int memory, double since_s,
                                    struct blocked_call *call, struct wait *wait)
{
    *call = (struct blocked_call){.deadline_s = INFINITY};
    *wait = (struct wait){.ending = ENDED_BY_TREE};
    /* "running", or the call's number, its arguments unless that is -1, sp and pc. */
    AUTO_FREE char *line = file_read_value("/proc/%d/syscall", thread);
    if (!line)
        return CALL_HIDDEN;
    char *at;
    long number = strtol(line, &at, 10);
    if (at == line)
        return CALL_OVER;
    uint64_t arguments[ARGUMENT_COUNT] = {0};
    for (size_t i = 0; number >= 0 && i < ARGUMENT_COUNT; i++)
        arguments[i] = strtoull(at, &at, 16);
    call->sp = strtoull(at, &at, 16);
    call->pc = strtoull(at, &at, 16);
    if (!call->pc) /* it is exiting, or one of the kernel's workers */
        return CALL_OVER;
    if (ULONG_MAX > UINT32_MAX && call->sp <= UINT32_MAX) /* another table of calls applies */
        return CALL_HIDDEN;

    bool wide = name_call(number, call);
    const struct call_kind *kind = kind_of(call->name);
    if (!kind && state == 'D') {
        *wait = (struct wait){.ending = ENDED_BY_ITSELF, .is_sleep = true};
        return CALL_READ;
    }
    *wait = kind ? kind->wait : (struct wait){.ending = ENDED_BY_PEER};
    consider_arguments(thread, call->name, arguments, wait);
    if (kind && kind->form) {
        double timeout_s =
            read_timeout_s(kind->form, arguments[kind->timeout_argument], wide, memory);
        call->deadline_s = deadline_of(call->name, arguments, timeout_s, since_s);
    }
    wait->timed = isfinite(call->deadline_s);
    return CALL_READ;
}

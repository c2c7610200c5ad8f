#include "adapters/os/tracer.h"

#include <errno.h>
#include <linux/filter.h>
#include <poll.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/traced_calls.h"

/* Linux 6.6: wake the listener and the caller on the waker's CPU. Older headers lack it. */
#define SET_NOTIFICATION_FLAGS SECCOMP_IOW(4, __u64)
enum { SYNCHRONOUS_WAKE_UP = 1 };

/* Each has a thread, because a server that `setup` started makes calls whatever we are doing. */
struct listener {
    struct tracer *tracer;
    int fd;
    pthread_t thread;
};

struct tracer {
    struct child_filter filter;
    struct trace_guard *guard;
    int closing; /* an eventfd */
    struct listener **listeners;
    size_t listener_count;
    pthread_mutex_t lock; /* of the guard, and of what follows */
    struct footprint footprint;
    bool finished;
};

static void answer_call(struct tracer *tracer, int listener)
{
    struct seccomp_notif notice = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
        return; /* a signal or its death took the call back */
    struct traced_call call = {&tracer->footprint, tracer->guard,    (pid_t)notice.pid,
                               notice.data.nr,     notice.data.args, false};
    pthread_mutex_lock(&tracer->lock);
    if (notice.data.arch != seccomp_arch_native())
        footprint_mark_blind(&tracer->footprint, "it runs a program for another architecture");
    else if (!tracer->finished)
        traced_call_note(&call);
    struct seccomp_notif_resp answer = {.id = notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    if (call.refused)
        answer = (struct seccomp_notif_resp){.id = notice.id, .error = -EROFS};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) != 0 && errno == EINVAL) {
        footprint_mark_blind(&tracer->footprint, "tracing needs Linux 5.5");
        answer = (struct seccomp_notif_resp){.id = notice.id, .error = -ENOSYS};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    pthread_mutex_unlock(&tracer->lock);
}

static void *serve(void *context)
{
    struct listener *listener = context;
    ioctl(listener->fd, SET_NOTIFICATION_FLAGS, (unsigned long)SYNCHRONOUS_WAKE_UP);
    struct pollfd ready[] = {{listener->fd, POLLIN, 0}, {listener->tracer->closing, POLLIN, 0}};
    while (TEMP_FAILURE_RETRY(poll(ready, COUNT_OF(ready), -1)) > 0 && !ready[1].revents &&
           !(ready[0].revents & (POLLHUP | POLLNVAL)))
        if (ready[0].revents & POLLIN)
            answer_call(listener->tracer, listener->fd);
    descriptor_close(&listener->fd);
    return NULL;
}

static void adopt(struct child_filter *filter, int fd)
{
    struct tracer *tracer = (struct tracer *)filter;
    struct listener *listener = alloc_copy(&(struct listener){tracer, fd, 0}, 1, sizeof *listener);
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (pthread_create(&listener->thread, NULL, serve, listener) != 0)
        alloc_failed();
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    *ARRAY_PUSH(tracer->listeners, tracer->listener_count) = listener;
}

/* A filter binds only the thread that installs it. */
static void *try_to_listen(void *allowed)
{
    struct sock_fprog allow_all = {
        1, &(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    AUTO_CLOSE int fd = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                     SECCOMP_FILTER_FLAG_NEW_LISTENER, &allow_all);
    *(bool *)allowed = fd >= 0;
    return NULL;
}

bool tracing_is_allowed(void)
{
    bool allowed = false;
    pthread_t thread;
    return pthread_create(&thread, NULL, try_to_listen, &allowed) == 0 &&
           pthread_join(thread, NULL) == 0 && allowed;
}

struct tracer *tracer_open(struct trace_guard *guard)
{
    struct tracer *tracer = alloc_zeroed(1, sizeof *tracer);
    *tracer = (struct tracer){.filter.adopt = adopt,
                              .guard = guard,
                              .closing = eventfd(0, EFD_CLOEXEC),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!tracing_is_allowed())
        footprint_mark_blind(&tracer->footprint, "tracing is forbidden here");
    else if (tracer->closing < 0 ||
             !traced_calls_compile(guard ? guard->scope : TRACE_LOOKS, &tracer->filter.program))
        footprint_mark_blind(&tracer->footprint, "seccomp notification is not available here");
    return tracer;
}

struct child_filter *tracer_filter(struct tracer *tracer)
{
    return tracer && tracer->filter.program.length ? &tracer->filter : NULL;
}

void tracer_finish(struct tracer *tracer, struct footprint *footprint)
{
    pthread_mutex_lock(&tracer->lock);
    footprint_release(footprint);
    *footprint = tracer->footprint;
    tracer->footprint = (struct footprint){0};
    tracer->finished = true;
    pthread_mutex_unlock(&tracer->lock);
    footprint_sort(footprint);
}

void tracer_close(struct tracer *tracer)
{
    if (!tracer)
        return;
    eventfd_write(tracer->closing, 1);
    FOR_EACH (listener, tracer->listeners, tracer->listener_count) {
        pthread_join((*listener)->thread, NULL);
        free(*listener);
    }
    descriptor_close(&tracer->closing);
    text_release(&tracer->filter.program);
    footprint_release(&tracer->footprint);
    free(tracer->listeners);
    free(tracer);
}

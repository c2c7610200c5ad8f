/* A timer for each thread. Unlike setitimer's, these end at an exec, where SIGPROF would kill the
 * new program; and unlike one for the whole process, they never interrupt a sleeping thread. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "adapters/sampler/timer_preload/timer_preload.h"

/* With no limit on its size, the main stack's bounds take in room that other mappings may get. */
enum { LARGEST_STACK = 128 << 20 };

/* Any other model may allocate at the first use, which would be in the handler. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

static struct sample_buffer *buffer;
static pthread_key_t ending;
static __typeof__(pthread_create) *real_pthread_create;
static __typeof__(thrd_create) *real_thrd_create;
static PER_THREAD struct ticking_thread this_thread;
static PER_THREAD sigset_t mask_before_fork;

bool timer_accept(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &this_thread)
        return false;
    tick_post(buffer, &this_thread, context);
    return true;
}

static void mask_ticks(int how, sigset_t *before)
{
    sigset_t ticks;
    sigemptyset(&ticks);
    sigaddset(&ticks, SIGPROF);
    pthread_sigmask(how, &ticks, before);
}

static void start_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGPROF,
                             .sigev_value.sival_ptr = &this_thread};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    struct timespec period = {(time_t)(buffer->period_ns / 1000000000),
                              (long)(buffer->period_ns % 1000000000)};
    this_thread.charged_cpu_ns = tick_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    this_thread.maps_due_cpu_ns = 0;
    this_thread.has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &this_thread.timer) == 0;
    if (this_thread.has_timer)
        timer_settime(this_thread.timer, 0, &(struct itimerspec){period, period}, NULL);
    /* Worker threads are often started with every signal blocked. */
    mask_ticks(SIG_UNBLOCK, NULL);
}

static void end_thread(void *unused)
{
    (void)unused;
    if (this_thread.has_timer)
        timer_delete(this_thread.timer);
    this_thread.has_timer = false;
}

static void begin_thread(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
            this_thread.stack_high = (uintptr_t)low + size;
            this_thread.stack_low =
                this_thread.stack_high - (size < LARGEST_STACK ? size : LARGEST_STACK);
        }
        pthread_attr_destroy(&attributes);
    }
    pthread_setspecific(ending, &this_thread);
    start_timer();
}

/* A signal makes fork start again, so a large process might never get through it. */
static void before_fork(void)
{
    mask_ticks(SIG_BLOCK, &mask_before_fork);
}

static void in_parent(void)
{
    pthread_sigmask(SIG_SETMASK, &mask_before_fork, NULL);
}

static void in_child(void)
{
    disposition_inherit();
    start_timer();
}

static struct sample_buffer *map_buffer(void)
{
    const char *path = getenv(SAMPLE_BUFFER_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct stat status;
    void *mapped = MAP_FAILED;
    if (fstat(fd, &status) == 0)
        mapped = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped == MAP_FAILED)
        return NULL;
    madvise(mapped, (size_t)status.st_size, MADV_RANDOM);
    return mapped;
}

static void begin_process(void)
{
    int errno_before = errno;
    /* Only once: dlsym waits for any dlopen, whose constructor may be waiting for the caller. */
    real_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    real_thrd_create = dlsym(RTLD_NEXT, "thrd_create");
    if (pthread_key_create(&ending, end_thread) == 0 && (buffer = map_buffer())) {
        __sync_fetch_and_add(&buffer->programs, 1);
        disposition_take();
        pthread_atfork(before_fork, in_parent, in_child);
        begin_thread();
    }
    errno = errno_before;
}

/* Another library's constructor may need us before ours has run. */
struct sample_buffer *timer_buffer(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, begin_process);
    return buffer;
}

__attribute__((constructor)) static void on_load(void)
{
    timer_buffer();
}

struct thread_start {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
};

static struct thread_start *wrap(struct thread_start start)
{
    struct thread_start *copy = timer_buffer() ? malloc(sizeof *copy) : NULL;
    if (copy)
        *copy = start;
    return copy;
}

/* Kept apart so that its callers end in a tail call, and appear in no stack. */
__attribute__((noinline)) static struct thread_start unwrap(void *wrapped)
{
    struct thread_start start = *(struct thread_start *)wrapped;
    free(wrapped);
    begin_thread();
    return start;
}

static void *run_posix_thread(void *wrapped)
{
    struct thread_start start = unwrap(wrapped);
    return start.posix_routine(start.argument);
}

static int run_c11_thread(void *wrapped)
{
    struct thread_start start = unwrap(wrapped);
    return start.c11_routine(start.argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    struct thread_start *start = wrap((struct thread_start){routine, NULL, argument});
    if (!start)
        return real_pthread_create(thread, attributes, routine, argument);
    int result = real_pthread_create(thread, attributes, run_posix_thread, start);
    if (result != 0)
        free(start);
    return result;
}

EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct thread_start *start = wrap((struct thread_start){NULL, routine, argument});
    if (!start)
        return real_thrd_create(thread, routine, argument);
    int result = real_thrd_create(thread, run_c11_thread, start);
    if (result != thrd_success)
        free(start);
    return result;
}

/* Preloaded into a harness that takes no number of iterations. Such a harness works that number
 * out from how long its first iterations took, so a scripted clock can choose it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adapters/harness/clock_preload/protocol.h"

#define EXPORTED __attribute__((visibility("default")))
#define OWN_THREAD __thread __attribute__((tls_model("initial-exec")))

static const int64_t SECOND_NS = 1000000000;

static int (*real_clock)(clockid_t, struct timespec *);
static int (*real_broadcast)(pthread_cond_t *);
static ssize_t (*real_write)(int, const void *, size_t);
static const char *report_path;
static long warm_up_reads;

/* Google Benchmark runs a benchmark of one thread on the main thread. */
static OWN_THREAD struct {
    const char *script; /* from this batch on; NULL: the clock is true */
    bool running;
    bool timed; /* this batch has had an interval */
    int64_t shown_ns;
    int64_t began_ns;
} batches;

/* criterion times on the thread that announces the benchmark. */
static OWN_THREAD struct {
    bool armed;
    long reads;
    int64_t cpu_ns, wall_ns;
    int64_t cpu_began_ns, wall_began_ns;
} profiled;

static void find_real_functions(void)
{
    *(void **)&real_clock = dlsym(RTLD_NEXT, "clock_gettime");
    *(void **)&real_write = dlsym(RTLD_NEXT, "write");
#ifdef __GLIBC__
    /* Where there are two versions, dlsym() may give the old one. */
    *(void **)&real_broadcast = dlvsym(RTLD_NEXT, "pthread_cond_broadcast", "GLIBC_2.3.2");
#endif
    if (!real_broadcast)
        *(void **)&real_broadcast = dlsym(RTLD_NEXT, "pthread_cond_broadcast");
}

__attribute__((constructor)) static void start(void)
{
    find_real_functions();
    batches.script = getenv(CLOCK_BATCHES_VARIABLE);
    report_path = getenv(CLOCK_REPORT_VARIABLE);
    const char *reads = getenv(CLOCK_READS_VARIABLE);
    warm_up_reads = reads ? strtol(reads, NULL, 10) : 0;
}

static int64_t now_ns(clockid_t clock)
{
    struct timespec now = {0};
    real_clock(clock, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

/* Its timer reads the thread's CPU clock once as it starts, and once as it stops or pauses. */
static int64_t scripted_cpu_ns(void)
{
    int64_t true_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    batches.running = !batches.running;
    if (batches.running) {
        batches.began_ns = true_ns;
        return batches.shown_ns;
    }
    if (!batches.timed)
        batches.shown_ns += strtoll(batches.script, NULL, 10);
    batches.timed = true;
    if (!strchr(batches.script, ' '))
        batches.shown_ns += true_ns - batches.began_ns;
    return batches.shown_ns;
}

/* A batch ends at a barrier, which wakes all of its threads. */
EXPORTED int pthread_cond_broadcast(pthread_cond_t *condition)
{
    if (!real_broadcast)
        find_real_functions();
    if (batches.script && batches.timed && !batches.running) {
        const char *space = strchr(batches.script, ' ');
        batches.script = space ? space + 1 : batches.script;
        batches.timed = false;
    }
    return real_broadcast(condition);
}

static void begin_interval(void)
{
    profiled.wall_began_ns = now_ns(CLOCK_MONOTONIC);
    profiled.cpu_began_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void end_interval(void)
{
    profiled.cpu_ns += now_ns(CLOCK_PROCESS_CPUTIME_ID) - profiled.cpu_began_ns;
    profiled.wall_ns += now_ns(CLOCK_MONOTONIC) - profiled.wall_began_ns;
}

/* Each of criterion's loops reads the clock first and last, and in between before and after each
 * stretch that it times. Returns the seconds to add to this reading. */
static time_t follow_read(void)
{
    long read = ++profiled.reads - warm_up_reads;
    if (!warm_up_reads)
        return 0;
    if (read <= 0)
        return profiled.reads > warm_up_reads / 2 ? CRITERION_WARM_UP_S : 0;
    if (warm_up_reads != CRITERION_PLAIN_READS) {
        if (read == 1)
            begin_interval();
    } else if (read % 2 == 0) {
        begin_interval();
    } else if (read > 1) {
        end_interval();
    }
    return 0;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!real_clock)
        find_real_functions();
    if (clock == CLOCK_THREAD_CPUTIME_ID && batches.script) {
        int64_t shown_ns = scripted_cpu_ns();
        *time = (struct timespec){(time_t)(shown_ns / SECOND_NS), (long)(shown_ns % SECOND_NS)};
        return 0;
    }
    time_t ahead_s = clock == CLOCK_MONOTONIC && profiled.armed ? follow_read() : 0;
    int status = real_clock(clock, time);
    if (!status)
        time->tv_sec += ahead_s;
    return status;
}

static void write_report(void)
{
    profiled.armed = false;
    if (warm_up_reads != CRITERION_PLAIN_READS && profiled.wall_began_ns)
        end_interval();
    int fd = open(report_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    dprintf(fd, "%ld %lld %lld\n", profiled.reads, (long long)profiled.cpu_ns,
            (long long)profiled.wall_ns);
    close(fd);
}

static bool holds(const void *bytes, size_t length, const char *words)
{
    return memmem(bytes, length, words, strlen(words)) != NULL;
}

/* criterion says when it begins a benchmark, and when it is done. */
EXPORTED ssize_t write(int fd, const void *bytes, size_t length)
{
    if (!real_write)
        find_real_functions();
    if (report_path && (fd == STDOUT_FILENO || fd == STDERR_FILENO)) {
        if (holds(bytes, length, warm_up_reads ? ": Profiling for" : "Testing ")) {
            memset(&profiled, 0, sizeof profiled);
            profiled.armed = true;
        } else if (profiled.armed &&
                   holds(bytes, length,
                         warm_up_reads ? "Complete (Analysis Disabled)" : "Success")) {
            write_report();
        }
    }
    return real_write(fd, bytes, length);
}

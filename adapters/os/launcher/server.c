/* The launcher's loop: take a request, see the child through to its end, report. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/launcher/protocol.h"
#include "adapters/os/launcher/spawn.h"
#include "adapters/os/launcher/tree.h"

static const int64_t SECOND_NS = 1000000000;
static const int64_t POLL_NS = 10000000;

struct watch {
    const struct launch_request *request;
    pid_t child;
    bool ended;
    int64_t end_ns;
    struct queue_times times;
    bool queue_known;
    struct child_report report;
};

static int64_t timeval_ns(struct timeval time)
{
    return (int64_t)time.tv_sec * SECOND_NS + (int64_t)time.tv_usec * 1000;
}

static void add_usage(struct child_usage *total, const struct rusage *usage, int64_t sign)
{
    total->user_ns += sign * timeval_ns(usage->ru_utime);
    total->sys_ns += sign * timeval_ns(usage->ru_stime);
    total->page_faults += sign * ((int64_t)usage->ru_minflt + usage->ru_majflt);
    total->context_switches += sign * ((int64_t)usage->ru_nvcsw + usage->ru_nivcsw);
    total->max_rss_bytes = MAX(total->max_rss_bytes, sign * usage->ru_maxrss * 1024);
}

/* SIGCHLD, SIGTERM, or -1 when the time is up. */
static int await_signal(int64_t wait_ns)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    struct timespec limit = {(time_t)(wait_ns / SECOND_NS), (long)(wait_ns % SECOND_NS)};
    return sigtimedwait(&wanted, NULL, &limit);
}

/* Reaps the child and the orphans that have ended, which all count. False if none is left. */
static bool reap(struct watch *watch)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
            return false;
        if (!info.si_pid)
            return true;
        int status = 0;
        bool is_child = info.si_pid == watch->child;
        if (is_child) {
            watch->end_ns = spawn_now_ns();
            watch->ended = true;
            watch->queue_known =
                !watch->request->skip_queue_time && queue_times_note(&watch->times, watch->child);
        }
        struct rusage usage = {0};
        wait4(info.si_pid, &status, 0, &usage);
        add_usage(&watch->report.usage, &usage, 1);
        if (is_child)
            watch->report.wait_status = status;
    }
}

/* A second to end by SIGTERM, then SIGKILL. The walk finds those that have left the group. */
static void end_everything(struct watch *watch)
{
    int64_t began_ns = spawn_now_ns();
    for (int signal_number = SIGTERM; reap(watch);) {
        if (signal_number) {
            if (watch->child > 0)
                kill(-watch->child, signal_number);
            tree_signal_all(signal_number);
            if (watch->child > 0)
                kill(-watch->child, SIGCONT); /* it may be between two time slices */
        }
        await_signal(POLL_NS);
        int64_t waited_ns = spawn_now_ns() - began_ns;
        signal_number = waited_ns > SECOND_NS ? SIGKILL : 0;
        if (waited_ns > 10 * SECOND_NS)
            return; /* stuck in the kernel, or not ours to kill */
    }
}

static int64_t poll_tree(struct watch *watch)
{
    struct timespec before;
    struct timespec after;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    queue_times_poll(&watch->times);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
    /* However large the tree, polling takes no more than 2% of one CPU. */
    int64_t cost_ns = (after.tv_sec - before.tv_sec) * SECOND_NS + after.tv_nsec - before.tv_nsec;
    return MAX(POLL_NS, cost_ns * 50);
}

static void await_child(struct watch *watch, int own_schedstat)
{
    const struct launch_request *request = watch->request;
    int64_t deadline_ns = request->timeout_ns ? spawn_now_ns() + request->timeout_ns : INT64_MAX;
    int64_t pause_ns = request->follow_tree ? POLL_NS : 3600 * SECOND_NS;
    bool others = true;
    bool stopped = false;
    while (!watch->ended && others) {
        int64_t left_ns = deadline_ns - spawn_now_ns();
        int64_t own_queue_ns = tree_read_queue_ns(own_schedstat);
        int signal_number = left_ns > 0 ? await_signal(MIN(left_ns, pause_ns)) : -1;
        others = reap(watch);
        if (watch->ended) {
            /* Our own wait for a CPU delayed the reading of the clock. */
            watch->times.total_ns += tree_read_queue_ns(own_schedstat) - own_queue_ns;
        } else if (signal_number == SIGTERM) {
            stopped = true;
            deadline_ns = MIN(deadline_ns, spawn_now_ns() + request->grace_ns);
        } else if (left_ns <= 0) {
            watch->report.timed_out = !stopped;
            end_everything(watch);
            return;
        } else if (request->follow_tree && signal_number < 0) {
            pause_ns = poll_tree(watch);
        }
    }
    watch->report.left_survivors = others;
    if (others && !request->spare_survivors)
        end_everything(watch);
}

static struct child_report run(const struct launch *launch, struct launch_start *start,
                               int own_schedstat)
{
    while (await_signal(0) > 0) /* meant for an earlier child */
        ;
    *start = (struct launch_start){0};
    struct watch watch = {.request = &launch->request, .child = spawn_held(launch, start)};
    if (watch.child < 0)
        return (struct child_report){.failed_step = STEP_FORK, .step_errno = errno};
    watch.times.group = watch.child;
    await_child(&watch, launch->request.skip_queue_time ? -1 : own_schedstat);

    struct child_report report = start->report;
    report.wait_status = watch.ended ? watch.report.wait_status : SIGKILL;
    report.timed_out = watch.report.timed_out;
    report.left_survivors = watch.report.left_survivors;
    report.left_group = watch.times.left_group;
    report.end_ns = watch.end_ns;
    report.usage = watch.report.usage;
    add_usage(&report.usage, &start->usage, -1);
    report.usage.wall_ns = watch.end_ns - start->time_ns;
    report.usage.queue_ns = watch.queue_known ? watch.times.total_ns - MAX(start->queue_ns, 0) : -1;
    queue_times_release(&watch.times);
    return report;
}

static bool receive(void *bytes, size_t length)
{
    return recv(LAUNCHER_SOCKET, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

static char **take_strings(char ***slots, char **bytes, size_t count)
{
    char **first = *slots;
    for (size_t i = 0; i < count; i++) {
        *(*slots)++ = *bytes;
        *bytes += strlen(*bytes) + 1;
    }
    *(*slots)++ = NULL;
    return first;
}

static bool serve_one(struct launch_start *start, int own_schedstat)
{
    struct launch launch = {0};
    const struct launch_request *request = &launch.request;
    if (!receive(&launch.request, sizeof launch.request))
        return false;
    size_t length = request->filter_bytes + request->string_bytes;
    char *payload = malloc(length);
    char **slots =
        calloc(PATH_COUNT + request->argument_count + request->env_count + 3, sizeof *slots);
    bool served = payload && slots && receive(payload, length);
    if (served) {
        char *next_string = payload + request->filter_bytes;
        char **next_slot = slots;
        launch.filter = payload;
        launch.paths = take_strings(&next_slot, &next_string, PATH_COUNT);
        launch.argv = take_strings(&next_slot, &next_string, request->argument_count);
        launch.env = take_strings(&next_slot, &next_string, request->env_count);
        struct launch_reply reply = {.report = run(&launch, start, own_schedstat)};
        served = spawn_send_reply(&reply, -1);
    }
    free(payload);
    free(slots);
    return served;
}

void launcher_serve(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL); /* children must not inherit an ignored SIGPIPE */
    /* The ends of a child's time slices are no news. An exec clears this flag. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    for (int fd = LAUNCHER_SOCKET; fd < LAUNCHER_FD_END; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    setsid(); /* with no terminal, no child can leave it without echo */
    prctl(PR_SET_NAME, "benchreg-launch", 0L, 0L, 0L);
    prctl(PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
    prctl(PR_SET_PDEATHSIG, (long)SIGTERM, 0L, 0L, 0L);

    struct launch_start *start =
        /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
        mmap(NULL, sizeof *start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int own_schedstat = tree_open_schedstat(getpid());
    while (start != MAP_FAILED && serve_one(start, own_schedstat))
        ;
    end_everything(&(struct watch){0});
}

#include "adapters/os/tree_usage.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/files.h"

static const int64_t SECOND_NS = 1000000000;

/* The fields of /proc/PID/stat, counted from the state. */
enum { REAPED_FAULTS = 8, SYS_TICKS = 12, REAPED_USER_TICKS, REAPED_SYS_TICKS, IGNORED = 30 };

/* What a process has reaped. Every child has page faults, so those tell when there is news. */
struct reaper {
    pid_t process;
    int64_t faults;
    int64_t cpu_ns;
    int64_t peak_bytes;
};

/* All of its threads, living or not. */
static int64_t own_cpu_ns(pid_t process)
{
    clockid_t clock;
    struct timespec time = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &time);
    return time.tv_sec * SECOND_NS + time.tv_nsec;
}

static int64_t own_peak_bytes(pid_t process)
{
    AUTO_FREE char *status = file_read_value("/proc/%d/status", process);
    const char *line = status ? strstr(status, "\nVmHWM:") : NULL;
    return line ? strtoll(line + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}

/* /proc has reaped children's time in ticks of 10 ms. Only wait4() has it exactly, and tells it of
 * another's process only to a tracer, at a stop. */
static bool ask_reaper(struct reaper *reaper)
{
    pid_t process = reaper->process;
    if (ptrace(PTRACE_SEIZE, process, NULL, NULL) != 0)
        return false;
    ptrace(PTRACE_INTERRUPT, process, NULL, NULL);
    int status = 0;
    struct rusage both = {0};
    TEMP_FAILURE_RETRY(wait4(process, &status, __WALL, &both));
    if (!WIFSTOPPED(status))
        return false;
    int64_t both_ns = (both.ru_utime.tv_sec + both.ru_stime.tv_sec) * SECOND_NS +
                      (int64_t)(both.ru_utime.tv_usec + both.ru_stime.tv_usec) * 1000;
    reaper->cpu_ns = both_ns - own_cpu_ns(process);
    reaper->peak_bytes = (int64_t)both.ru_maxrss * 1024;
    /* It may have stopped for a signal instead, which it must still get. */
    ptrace(PTRACE_DETACH, process, NULL, (long)(status >> 16 ? 0 : WSTOPSIG(status)));
    return true;
}

static struct reaper *reaper_of(struct tree_usage *usage, pid_t process)
{
    FOR_EACH (reaper, usage->reapers, usage->reaper_count)
        if (reaper->process == process)
            return reaper;
    struct reaper *fresh = ARRAY_PUSH(usage->reapers, usage->reaper_count);
    fresh->process = process;
    return fresh;
}

/* Returns whether it has the kernel discard its children, and their CPU time with them. */
static bool add_process(struct tree_usage *usage, pid_t process, bool is_launcher)
{
    AUTO_FREE char *status = file_read_value("/proc/%d/stat", process);
    const char *name_end = status ? strrchr(status, ')') : NULL;
    AUTO(string_list) words = {0};
    if (name_end)
        string_list_split(&words, name_end + 1, strlen(name_end + 1), ' ');
    if (words.count <= IGNORED)
        return false;
    int64_t fields[IGNORED + 1];
    for (size_t i = 0; i <= IGNORED; i++)
        fields[i] = strtoll(words.items[i], NULL, 10);
    int64_t tick_ns = SECOND_NS / sysconf(_SC_CLK_TCK);

    struct reaper *reaper = reaper_of(usage, process);
    if (reaper->faults != fields[REAPED_FAULTS]) {
        reaper->faults = fields[REAPED_FAULTS];
        reaper->cpu_ns = (fields[REAPED_USER_TICKS] + fields[REAPED_SYS_TICKS]) * tick_ns;
        /* What a start-up script reaped is no reason to interrupt a server. */
        if (usage->begun && words.items[0][0] != 'Z' && !ask_reaper(reaper) && errno != ESRCH &&
            !usage->counter_count)
            usage->doubt = "the time of its child processes is known only to 10 ms, because "
                           "ptrace is forbidden here";
    }
    usage->cpu_ns += reaper->cpu_ns;
    usage->sys_ns += fields[REAPED_SYS_TICKS] * tick_ns;
    if (is_launcher)
        return false;
    int64_t peak_bytes = own_peak_bytes(process);
    usage->cpu_ns += own_cpu_ns(process);
    usage->sys_ns += fields[SYS_TICKS] * tick_ns;
    usage->peak_bytes += MAX(peak_bytes, reaper->peak_bytes);
    return fields[IGNORED] >> (SIGCHLD - 1) & 1;
}

static void close_counters(struct tree_usage *usage)
{
    FOR_EACH (counter, usage->counters, usage->counter_count)
        close(*counter);
    free(usage->counters);
    usage->counters = NULL;
    usage->counter_count = 0;
}

/* These slow each context switch a little, so they are only for where nothing else can tell. */
static void open_counters(struct tree_usage *usage, const struct live_tree *tree)
{
    /* A clock counts the kernel's time even so. */
    struct perf_event_attr attr = {PERF_TYPE_SOFTWARE,       sizeof attr,
                                   PERF_COUNT_SW_TASK_CLOCK, .inherit = 1,
                                   .exclude_kernel = 1,      .exclude_hv = 1};
    usage->uncounted_ns = usage->cpu_ns;
    FOR_EACH (thread, tree->threads, tree->count) {
        long fd = syscall(SYS_perf_event_open, &attr, thread->id, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd >= 0) {
            *ARRAY_PUSH(usage->counters, usage->counter_count) = (int)fd;
        } else if (errno != ESRCH) {
            close_counters(usage);
            usage->doubt = "it ignores SIGCHLD and perf_event_open is refused here, so the time of "
                           "any child process that has ended is missing";
            return;
        }
    }
}

void tree_usage_read(struct tree_usage *usage, pid_t launcher, const struct live_tree *tree)
{
    usage->cpu_ns = usage->sys_ns = usage->peak_bytes = 0;
    bool discards = add_process(usage, launcher, true);
    FOR_EACH (thread, tree->threads, tree->count)
        if (thread->id == thread->process)
            discards |= add_process(usage, thread->process, false);
    if (discards && !usage->counter_count)
        open_counters(usage, tree);
    if (usage->counter_count)
        usage->cpu_ns = usage->uncounted_ns;
    FOR_EACH (counter, usage->counters, usage->counter_count) {
        int64_t counted_ns;
        if (read(*counter, &counted_ns, sizeof counted_ns) == sizeof counted_ns)
            usage->cpu_ns += counted_ns;
    }
    usage->begun = true;
}

void tree_usage_release(struct tree_usage *usage)
{
    close_counters(usage);
    free(usage->reapers);
    *usage = (struct tree_usage){0};
}

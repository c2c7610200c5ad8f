#include "adapters/perf/perf_kernel.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int linux_open(const struct perf_kernel *kernel, const struct perf_opening *opening)
{
    (void)kernel;
    bool leads = opening->leader < 0;
    /* Each descriptor is read alone: a read of an inherited group can fail with ECHILD. */
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = opening->code.type,
        .config = opening->code.config[0],
        .config1 = opening->code.config[1],
        .config2 = opening->code.config[2],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leads,
        .enable_on_exec = leads && opening->pid != 0,
        .inherit = opening->pid != 0,
        .exclude_user = opening->privilege == PRIVILEGE_KERNEL,
        .exclude_kernel = opening->privilege == PRIVILEGE_USER,
        .exclude_hv = opening->privilege != PRIVILEGE_ALL,
    };
    long fd = syscall(SYS_perf_event_open, &attr, opening->pid, -1, opening->leader,
                      PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

static void linux_start(const struct perf_kernel *kernel, int fd)
{
    (void)kernel;
    ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

static bool linux_read(const struct perf_kernel *kernel, int fd, struct perf_count *count)
{
    (void)kernel;
    return read(fd, count, sizeof *count) == sizeof *count;
}

static void linux_close(const struct perf_kernel *kernel, int fd)
{
    (void)kernel;
    close(fd);
}

static void linux_visit(const struct perf_kernel *kernel, const char *cpus, void (*body)(void *),
                        void *argument)
{
    (void)kernel;
    cpu_set_t before;
    cpu_set_t there;
    CPU_ZERO(&there);
    for (char *end; *cpus; cpus = *end ? end + 1 : end) {
        unsigned long first = strtoul(cpus, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &there);
    }
    if (sched_getaffinity(0, sizeof before, &before) != 0 ||
        sched_setaffinity(0, sizeof there, &there) != 0)
        return;
    body(argument);
    sched_setaffinity(0, sizeof before, &before);
}

const struct perf_kernel perf_kernel_linux = {
    linux_open, linux_start, linux_read, linux_close, linux_visit,
};

#include "adapters/meter/counter_obstacle.h"

#include <errno.h>

#include "core/text.h"

#define SET_PARANOID(level)                                                                        \
    "put `kernel.perf_event_paranoid = " level "` in /etc/sysctl.d/60-benchreg.conf and run "      \
    "`sudo sysctl --system`"
#define RUSAGE_REMAINS "Times, memory, page faults and context switches still come from rusage. "

static const struct {
    const char *reason;
    const char *advice;
    bool quotes_paranoid;
} obstacles_known[OBSTACLE_COUNT] = {
    [OBSTACLE_PARANOID] =
        {
            .reason = "perf_event_paranoid forbids counting",
            .advice =
                "only root may use performance counters; CAP_PERFMON is not enough. " RUSAGE_REMAINS
                "To count your own programs, " SET_PARANOID("2") ".",
            .quotes_paranoid = true,
        },
    [OBSTACLE_SECURITY_MODULE] =
        {
            .reason = "permission to count is denied",
            .advice = "perf_event_open is denied (EACCES), and not by perf_event_paranoid: a "
                      "security policy "
                      "such as SELinux or a seccomp filter forbids it. " RUSAGE_REMAINS
                      "To get counters, allow perf_event_open in that policy.",
        },
    [OBSTACLE_SECCOMP] =
        {
            .reason = "perf_event_open is blocked",
            .advice = "perf_event_open is blocked (EPERM), as by the default seccomp profile of "
                      "Docker. " RUSAGE_REMAINS
                      "To get counters, start the container with `--cap-add PERFMON`, or allow "
                      "perf_event_open in its seccomp profile.",
        },
    [OBSTACLE_NO_SYSCALL] =
        {
            .reason = "this system has no perf_event_open",
            .advice =
                "This system has no perf_event_open (ENOSYS): a sandbox or an emulator such as "
                "qemu-user "
                "hides it, or the kernel was built without CONFIG_PERF_EVENTS. " RUSAGE_REMAINS
                "To get counters, run directly on a kernel that has it.",
        },
    [OBSTACLE_DESCRIPTORS] =
        {
            .reason = "too many open files",
            .advice = "Each counter needs a file descriptor, and there are none left. Count fewer "
                      "events, or "
                      "raise `ulimit -n`.",
        },
    [OBSTACLE_NO_PMU] =
        {
            .reason = "this machine exposes no PMU",
            .advice =
                "This machine exposes no PMU, so cycles, instructions and other hardware events "
                "cannot "
                "be "
                "counted. In a virtual machine, turn on the hypervisor's virtual PMU or use bare "
                "metal; on "
                "an ARM board, use a kernel whose device tree has the PMU. `meter: cachegrind` "
                "counts "
                "instructions without one.",
        },
    [OBSTACLE_USER_ONLY] =
        {
            .reason = "this user may not count in the kernel",
            .advice = "this user's counters leave out the kernel; page faults and context switches "
                      "come from "
                      "rusage instead. To count the kernel too, " SET_PARANOID("1") ".",
            .quotes_paranoid = true,
        },
    [OBSTACLE_NO_PRIVILEGE_FILTER] =
        {
            .reason = "this PMU cannot tell user code from the kernel",
            .advice = "This PMU cannot tell user code from the kernel (the Raspberry Pi 1 and Zero "
                      "have such "
                      "a "
                      "one), so it counts both or nothing. Leave out :u and :k and, unless you are "
                      "root, " SET_PARANOID("1") ".",
        },
    [OBSTACLE_BUSY] =
        {
            .reason = "no hardware counter is free",
            .advice =
                "Something else holds the hardware counters. Stop any other profiler; `sudo sysctl "
                "kernel.nmi_watchdog=0` frees one more.",
        },
    [OBSTACLE_NONSENSE] =
        {
            .reason = "this PMU gives impossible counts",
            .advice = "This PMU opens, but its count of a short loop was impossible, as under some "
                      "hypervisors "
                      "and emulators. Turn on the hypervisor's virtual PMU, or use bare metal.",
        },
    [OBSTACLE_NO_SUCH_EVENT] =
        {
            .reason = "this machine does not count it",
            .advice = "This machine does not count every event asked for. `benchreg events` lists "
                      "those that "
                      "it "
                      "does.",
        },
    [OBSTACLE_NEEDS_PRIVILEGE] =
        {
            .reason = "it needs more privilege",
            .advice =
                "some events need more privilege than this user has. Run as root, or " SET_PARANOID(
                    "0") ".",
            .quotes_paranoid = true,
        },
    [OBSTACLE_SYSTEM_WIDE] =
        {
            .reason = "its PMU cannot follow a process",
            .advice = "Uncore and energy PMUs count for the whole machine, and benchreg counts one "
                      "command. "
                      "`perf stat -a` reads them.",
        },
    [OBSTACLE_KERNEL_EVENT] =
        {
            .reason = "it happens only in the kernel",
            .advice = "Context switches and migrations happen in the kernel, so with :u they would "
                      "always "
                      "read "
                      "0. Leave out :u.",
        },
    [OBSTACLE_GROUP_SPLIT] =
        {
            .reason = "its group cannot be counted at once",
            .advice =
                "The events of a {group} cannot all be counted at once here, so they are counted "
                "apart. Make "
                "it smaller; `sudo sysctl kernel.nmi_watchdog=0` may free one more counter.",
        },
    [OBSTACLE_SOME_CORES] =
        {
            .reason = "the command ran on a type of core that does not count it",
            .advice =
                "This CPU has several types of core, and only some of them count every event asked "
                "for. "
                "Pin the command to one type, with `cpu:` or taskset.",
        },
    [OBSTACLE_REFUSED] =
        {
            .reason = "the kernel refused it",
            .advice = "perf_event_open failed in an unusual way. `strace -e perf_event_open "
                      "benchreg ...` "
                      "shows "
                      "the error.",
        },
};

enum obstacle obstacle_from_errno(int number)
{
    switch (number) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EINVAL:
    case EOPNOTSUPP:
        return OBSTACLE_NO_SUCH_EVENT;
    case EACCES:
    case EPERM:
        return OBSTACLE_NEEDS_PRIVILEGE;
    case EBUSY:
    case ENOSPC:
        return OBSTACLE_BUSY;
    case EMFILE:
    case ENFILE:
        return OBSTACLE_DESCRIPTORS;
    case ENOSYS:
        return OBSTACLE_NO_SYSCALL;
    default:
        return OBSTACLE_REFUSED;
    }
}

const char *obstacle_reason(enum obstacle obstacle)
{
    return obstacles_known[obstacle].reason;
}

void obstacles_advise(unsigned obstacles, int paranoid, struct string_list *advice)
{
    for (unsigned i = OBSTACLE_NONE + 1; i < OBSTACLE_COUNT; i++) {
        if (!(obstacles & OBSTACLE_BIT(i)))
            continue;
        AUTO(text) paragraph = {0};
        if (obstacles_known[i].quotes_paranoid)
            text_printf(&paragraph, "With perf_event_paranoid at %d, ", paranoid);
        text_append(&paragraph, obstacles_known[i].advice);
        string_list_add(advice, text_string(&paragraph));
    }
}

#include "adapters/perf/counter_errors.h"

#include <errno.h>

#include "adapters/perf/perf_program.h"
#include "core/base/text.h"

#define SET_PARANOID(level)                                                                        \
    "put `kernel.perf_event_paranoid = " level "` in /etc/sysctl.d/60-benchreg.conf and run "      \
    "`sudo sysctl --system`"
#define RUSAGE_REMAINS "Times, memory, page faults and context switches still come from rusage. "

static const struct {
    const char *reason;
    const char *advice;
    bool quotes_paranoid; /* the advice follows "With perf_event_paranoid at N, " */
} descriptions[COUNTER_ERROR_COUNT] = {
    // clang-format off
    [COUNTER_ERROR_PARANOID] = {"perf_event_paranoid forbids counting",
        "only root may use performance counters; CAP_PERFMON is not enough. " RUSAGE_REMAINS
        "To count your own programs, " SET_PARANOID("2") ".", true},
    [COUNTER_ERROR_SECURITY_MODULE] = {"permission to count is denied",
        "perf_event_open is denied (EACCES), and not by perf_event_paranoid: a security policy "
        "such as SELinux or a seccomp filter forbids it. " RUSAGE_REMAINS
        "To get counters, allow perf_event_open in that policy.", false},
    [COUNTER_ERROR_SECCOMP] = {"perf_event_open is blocked",
        "perf_event_open is blocked (EPERM), as by the default seccomp profile of Docker. "
        RUSAGE_REMAINS
        "To get counters, start the container with `--cap-add PERFMON`, or allow perf_event_open "
        "in its seccomp profile.", false},
    [COUNTER_ERROR_NO_SYSCALL] = {"this system has no perf_event_open",
        "This system has no perf_event_open (ENOSYS): a sandbox or an emulator such as qemu-user "
        "hides it, or the kernel was built without CONFIG_PERF_EVENTS. " RUSAGE_REMAINS
        "To get counters, run directly on a kernel that has it.", false},
    [COUNTER_ERROR_DESCRIPTORS] = {"too many open files",
        "Each counter needs a file descriptor, and there are none left. Count fewer events, or "
        "raise `ulimit -n`.", false},
    [COUNTER_ERROR_NO_PMU] = {"this machine exposes no PMU",
        "This machine exposes no PMU, so cycles, instructions and other hardware events cannot be "
        "counted. In a virtual machine, turn on the hypervisor's virtual PMU or use bare metal; "
        "on an ARM board, use a kernel whose device tree has the PMU. `meter: cachegrind` counts "
        "instructions without one.", false},
    [COUNTER_ERROR_USER_ONLY] = {"this user may not count in the kernel",
        "this user's counters leave out the kernel; page faults and context switches come from "
        "rusage instead. To count the kernel too, " SET_PARANOID("1") ".", true},
    [COUNTER_ERROR_NO_PRIVILEGE_FILTER] = {"this PMU cannot tell user code from the kernel",
        "This PMU cannot tell user code from the kernel (the Raspberry Pi 1 and Zero have such a "
        "one), so it counts both or nothing. Leave out :u and :k and, unless you are root, "
        SET_PARANOID("1") ".", false},
    [COUNTER_ERROR_BUSY] = {"no hardware counter is free",
        "Something else holds the hardware counters. Stop any other profiler; `sudo sysctl "
        "kernel.nmi_watchdog=0` frees one more.", false},
    [COUNTER_ERROR_NONSENSE] = {"this PMU gives impossible counts",
        "This PMU opens, but its count of a short loop was impossible, as under some hypervisors "
        "and emulators. Turn on the hypervisor's virtual PMU, or use bare metal.", false},
    [COUNTER_ERROR_NO_SUCH_EVENT] = {"this machine does not count it",
        "This machine does not count every event asked for. `benchreg events` lists those that it "
        "does.", false},
    [COUNTER_ERROR_NO_CODE] = {"neither libpfm4 nor perf has its code for this CPU",
        "The installed libpfm4 does not know this CPU, and perf is missing or lacks some of the "
        "events asked for. The CPU may well count them. Install a newer libpfm4 or perf "
        "(" PERF_INSTALL_ADVICE "), or give the vendor's code, as in r1a8.", false},
    [COUNTER_ERROR_NEEDS_PRIVILEGE] = {"it needs more privilege",
        "some events need more privilege than this user has. Run as root, or "
        SET_PARANOID("0") ".", true},
    [COUNTER_ERROR_SYSTEM_WIDE] = {"its PMU cannot follow a process",
        "Uncore and energy PMUs count for the whole machine, and benchreg counts one command. "
        "`perf stat -a` reads them.", false},
    [COUNTER_ERROR_KERNEL_EVENT] = {"it happens only in the kernel",
        "Context switches and migrations happen in the kernel, so with :u they would always read "
        "0. Leave out :u.", false},
    [COUNTER_ERROR_TOTAL_ONLY] = {"it is known only for a whole run",
        "duration_time is known only for a whole run, so use it without -I, :u and :k.", false},
    [COUNTER_ERROR_GROUP_SPLIT] = {"its group cannot be counted at once",
        "The events of a {group} cannot all be counted at once here, so they are counted apart. "
        "Make it smaller; `sudo sysctl kernel.nmi_watchdog=0` may free one more counter.", false},
    [COUNTER_ERROR_SOME_CORES] = {"the command ran on a type of core that does not count it",
        "This CPU has several types of core, and only some of them count every event asked for. "
        "Pin the command to one type, with `cpu:` or taskset.", false},
    [COUNTER_ERROR_REFUSED] = {"the kernel refused it",
        "perf_event_open failed in an unusual way. `strace -e perf_event_open benchreg ...` shows "
        "the error.", false},
    // clang-format on
};

enum counter_error counter_error_from_errno(int number)
{
    switch (number) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EINVAL:
    case EOPNOTSUPP:
        return COUNTER_ERROR_NO_SUCH_EVENT;
    case EACCES:
    case EPERM:
        return COUNTER_ERROR_NEEDS_PRIVILEGE;
    case EBUSY:
    case ENOSPC:
        return COUNTER_ERROR_BUSY;
    case EMFILE:
    case ENFILE:
        return COUNTER_ERROR_DESCRIPTORS;
    case ENOSYS:
        return COUNTER_ERROR_NO_SYSCALL;
    default:
        return COUNTER_ERROR_REFUSED;
    }
}

const char *counter_error_reason(enum counter_error error)
{
    return descriptions[error].reason;
}

void counter_errors_advise(unsigned errors, int paranoid, struct string_list *advice)
{
    for (unsigned i = COUNTER_ERROR_NONE + 1; i < COUNTER_ERROR_COUNT; i++) {
        if (!(errors & COUNTER_ERROR_BIT(i)))
            continue;
        AUTO(text) paragraph = {0};
        if (descriptions[i].quotes_paranoid)
            text_printf(&paragraph, "With perf_event_paranoid at %d, ", paranoid);
        text_append(&paragraph, descriptions[i].advice);
        string_list_add(advice, text_string(&paragraph));
    }
}

enum counter_error counter_error_of_advice(const char *paragraph)
{
    for (unsigned i = COUNTER_ERROR_NONE + 1; i < COUNTER_ERROR_COUNT; i++)
        if (string_ends_with(paragraph, descriptions[i].advice))
            return (enum counter_error)i;
    return COUNTER_ERROR_NONE;
}

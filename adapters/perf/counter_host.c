#include "adapters/perf/counter_host.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "adapters/os/files.h"

/* Mainline stops at 2. Debian's 3 and Ubuntu's 4 refuse everything. */
enum { PARANOID_MAINLINE_MAXIMUM = 2 };

int counter_host_try(const struct counter_host *host, struct perf_code code,
                     enum privilege privilege)
{
    int fd = host->kernel->open(host->kernel, &(struct perf_opening){code, privilege, 0, -1});
    if (fd < 0)
        return -fd;
    host->kernel->close(host->kernel, fd);
    return 0;
}

static enum counter_error why_forbidden(int number, int paranoid)
{
    if (number == EACCES)
        return paranoid > PARANOID_MAINLINE_MAXIMUM ? COUNTER_ERROR_PARANOID
                                                    : COUNTER_ERROR_SECURITY_MODULE;
    if (number == EPERM)
        return COUNTER_ERROR_SECCOMP;
    /* Every kernel with perf events has the task clock. */
    enum counter_error error = counter_error_from_errno(number);
    return error == COUNTER_ERROR_NO_SUCH_EVENT ? COUNTER_ERROR_NO_SYSCALL : error;
}

/* ARM11's driver refuses every exclude bit, with an errno that depends on the kernel's age. */
static bool lacks_privilege_filter(const struct counter_host *host)
{
    struct perf_code cycles = {PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CPU_CYCLES}};
    int refusal = counter_host_try(host, cycles, PRIVILEGE_USER);
    return (refusal == EINVAL || refusal == EOPNOTSUPP || refusal == EPERM) &&
           (host->user_only || counter_host_try(host, cycles, PRIVILEGE_ALL) == 0);
}

void counter_host_init(struct counter_host *host, const char *system_root,
                       const struct perf_kernel *kernel)
{
    AUTO_FREE char *paranoid =
        file_read_value("%s/proc/sys/kernel/perf_event_paranoid", system_root);
    *host = (struct counter_host){
        .kernel = kernel ? kernel : &perf_kernel_linux,
        .paranoid_known = paranoid != NULL,
        .paranoid = paranoid ? (int)strtol(paranoid, NULL, 10) : PARANOID_MAINLINE_MAXIMUM,
    };
    pmus_init(&host->pmus, system_root);

    struct perf_code clock = {PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_TASK_CLOCK}};
    host->user_only = counter_host_try(host, clock, PRIVILEGE_ALL) != 0;
    int refusal = host->user_only ? counter_host_try(host, clock, PRIVILEGE_USER) : 0;
    if (refusal)
        host->forbidden = why_forbidden(refusal, host->paranoid);
    else if (host->pmus.core_type_count == 1)
        host->lacks_privilege_filter = lacks_privilege_filter(host);
}

void counter_host_release(struct counter_host *host)
{
    pmus_release(&host->pmus);
}

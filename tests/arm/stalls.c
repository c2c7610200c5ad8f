/* Preloaded into benchreg, because QEMU counts no stalls. STALL_BACKEND becomes the instructions of
 * user code, so a command is "stalled" for half of the cycles that it spends outside the kernel. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { INST_RETIRED = 0x08, STALL_BACKEND = 0x24, MOST_ARGUMENTS = 6 };

long syscall(long number, ...)
{
    void *words[MOST_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);

    struct perf_event_attr *attr = words[0];
    if (number == SYS_perf_event_open && attr->config == STALL_BACKEND) {
        attr->config = INST_RETIRED;
        attr->exclude_kernel = 1;
    }
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

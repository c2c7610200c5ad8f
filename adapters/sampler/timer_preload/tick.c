/* All of this runs in a signal handler, perhaps on a small stack. */
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapters/sampler/timer_preload/timer_preload.h"

/* The maps are read again as often as takes this fraction of the thread's time. */
enum { MAPS_TIME_DIVISOR = 100 };
enum { SMALLEST_PAGE = 4096 };

uint64_t tick_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void copy_registers(const mcontext_t *context, uint64_t *values)
{
#if defined(__x86_64__)
    static const int order[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTER_COUNT; i++)
        values[i] = (uint64_t)context->gregs[order[i]];
#elif defined(__aarch64__)
    for (int i = 0; i < REGISTER_SP; i++)
        values[i] = context->regs[i];
    values[REGISTER_SP] = context->sp;
    values[REGISTER_PC] = context->pc;
#elif defined(__arm__)
    const unsigned long *first =
        (const void *)((const char *)context + offsetof(mcontext_t, arm_r0));
    for (int i = 0; i < REGISTER_COUNT; i++)
        values[i] = first[i];
#else
    (void)context, (void)values;
#endif
}

/* Not by memcpy, which a sanitizer in the program would check, and object to. */
static uint32_t copy_stack(const struct ticking_thread *thread, uintptr_t sp, void *copy)
{
    /* On a coroutine's stack, only the current page is sure to be there. */
    bool on_own_stack = sp >= thread->stack_low && sp < thread->stack_high;
    size_t size = on_own_stack ? thread->stack_high - sp : -sp % SMALLEST_PAGE;
    size_t words = (size < SLOT_STACK_BYTES ? size : SLOT_STACK_BYTES) / sizeof sp;
    const volatile uintptr_t *from = (const void *)sp; // NOLINT(performance-no-int-to-ptr)
    for (size_t i = 0; i < words; i++)
        ((uintptr_t *)copy)[i] = from[i];
    return (uint32_t)(words * sizeof sp);
}

/* Gives the length, with the NUL; 0 if there are none. */
static uint32_t copy_executable_lines(const char *path, char *text)
{
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    size_t kept = 0; /* whole lines */
    size_t end = 0;  /* and the start of the next */
    for (long got; (got = syscall(SYS_read, fd, text + end, SLOT_MAPS_BYTES - 1 - end)) > 0;) {
        for (size_t from = end, until = end + (size_t)got; from < until; from++) {
            if ((text[end++] = text[from]) != '\n')
                continue;
            const char *space = memchr(text + kept, ' ', end - kept);
            if (space && space + 3 < text + end && space[3] == 'x')
                kept = end;
            end = kept;
        }
    }
    syscall(SYS_close, fd);
    text[kept] = '\0';
    return kept ? (uint32_t)kept + 1 : 0;
}

/* The first is empty once the main thread has ended, and qemu-user does not emulate the second. */
static uint32_t copy_executable_maps(char *text)
{
    uint32_t size = copy_executable_lines("/proc/self/maps", text);
    return size ? size : copy_executable_lines("/proc/thread-self/maps", text);
}

static struct slot *claim_slot(struct sample_buffer *buffer)
{
    for (uint32_t i = 0; i < buffer->slot_count; i++)
        if (__sync_bool_compare_and_swap(&buffer->slots[i].state, SLOT_FREE, SLOT_FILLING))
            return &buffer->slots[i];
    __sync_fetch_and_add(&buffer->lost, 1);
    return NULL;
}

void tick_post(struct sample_buffer *buffer, struct ticking_thread *thread,
               const ucontext_t *context)
{
    uint64_t cpu_ns = tick_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t used_ns = cpu_ns - thread->charged_cpu_ns;
    thread->charged_cpu_ns = cpu_ns;
    struct slot *slot = claim_slot(buffer);
    if (!slot)
        return;
    struct tick *tick = &slot->tick;
    tick->time_ns = tick_clock_ns(CLOCK_MONOTONIC);
    tick->cpu_ns = used_ns;
    tick->pid = (uint32_t)syscall(SYS_getpid);
    tick->tid = (uint32_t)syscall(SYS_gettid);
    syscall(SYS_prctl, PR_GET_NAME, tick->command, 0L, 0L, 0L);
    copy_registers(&context->uc_mcontext, tick->registers.values);
    tick->stack_bytes =
        copy_stack(thread, (uintptr_t)tick->registers.values[REGISTER_SP], slot->bytes);
    tick->maps_bytes = 0;
    if (cpu_ns >= thread->maps_due_cpu_ns) {
        uint64_t before_ns = tick_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        tick->maps_bytes = copy_executable_maps((char *)slot->bytes + tick->stack_bytes);
        uint64_t took_ns = tick_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
        thread->maps_due_cpu_ns = cpu_ns + MAPS_TIME_DIVISOR * took_ns;
    }
    __atomic_store_n(&slot->state, SLOT_FULL, __ATOMIC_RELEASE);
}

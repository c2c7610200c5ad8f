/* Programs such as sort and bash catch SIGPROF in order to tidy up and die, and daemons reset it to
 * the default, which is to die. So what a program asks for is only noted, and is applied to the
 * signals that are not our ticks. */
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "adapters/sampler/timer_preload/timer_preload.h"

static struct sigaction programs_action;
static pid_t owner; /* a child of vfork shares our memory, but has no timer */

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static __typeof__(sigaction) *real;
    if (!real)
        real = dlsym(RTLD_NEXT, "sigaction");
    return real(number, action, old);
}

static void pass_on(siginfo_t *info, void *context)
{
    struct sigaction action = programs_action;
    if (action.sa_handler == SIG_IGN)
        return;
    if (action.sa_handler == SIG_DFL) {
        real_sigaction(SIGPROF, &action, NULL);
        raise(SIGPROF);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        programs_action.sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGPROF, info, context);
    else
        action.sa_handler(SIGPROF);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int errno_before = errno;
    if (!timer_accept(info, context))
        pass_on(info, context);
    errno = errno_before;
}

typedef __typeof__(signal) signal_setter;
static signal_setter *real_signal;
static signal_setter *real_sysv_signal;

/* Ahead of time, because both may be called from a handler, where dlsym may not. */
static void find_signal_setters(void)
{
    if (real_signal)
        return;
    real_sysv_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    real_signal = dlsym(RTLD_NEXT, "signal");
}

void disposition_take(void)
{
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&ours.sa_mask);
    real_sigaction(SIGPROF, &ours, &programs_action);
    find_signal_setters();
    owner = getpid();
}

void disposition_inherit(void)
{
    owner = getpid();
}

static bool is_ours(int number)
{
    return number == SIGPROF && owner == getpid();
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_ours(number))
        return real_sigaction(number, action, old);
    struct sigaction before = programs_action;
    if (action)
        programs_action = *action;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t note_handler(sighandler_t handler)
{
    sighandler_t before = programs_action.sa_handler;
    programs_action = (struct sigaction){.sa_handler = handler};
    return before;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    find_signal_setters();
    return is_ours(number) ? note_handler(handler) : real_signal(number, handler);
}

/* What glibc makes of `signal` in a program that is compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    find_signal_setters();
    return is_ours(number) ? note_handler(handler) : real_sysv_signal(number, handler);
}

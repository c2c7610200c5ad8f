#include "adapters/os/signals.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t first_signal;
static volatile sig_atomic_t signal_count;

static void note_signal(int number)
{
    if (!first_signal)
        first_signal = number;
    signal_count++;
}

void signals_catch(void)
{
    struct sigaction action = {.sa_handler = note_signal};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup's choice stands */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, no child could be waited for */
}

void signals_stop_as(int number)
{
    note_signal(number);
}

int signals_received(void)
{
    return first_signal;
}

int signals_count(void)
{
    return signal_count;
}

void signals_forget_repeats(void)
{
    if (signal_count > 1)
        signal_count = 1;
}

#include "adapters/os/time_slices.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher/tree.h"

/* Shorter slices share no more noise, and cost more in cold caches. */
static const double SLICE_S = 0.005;

/* When one end of a pipe closes, the kernel signals the owner of the other. Both ends are ours, and
 * a dying process closes them in no promised order, so each has the group as its owner. */
static bool open_lifeline(struct sliced_child *child)
{
    if (pipe2(child->lifeline, O_CLOEXEC) != 0)
        return false;
    FOR_EACH (end, child->lifeline, COUNT_OF(child->lifeline))
        if (fcntl(*end, F_SETOWN, -child->group) != 0 || fcntl(*end, F_SETSIG, SIGCONT) != 0 ||
            fcntl(*end, F_SETFL, O_ASYNC) != 0)
            return false;
    return true;
}

bool time_slices_add(struct time_slices *slices, pid_t launcher, pid_t group,
                     struct child_outcome *outcome, struct error *err)
{
    struct sliced_child *child = ARRAY_PUSH(slices->children, slices->count);
    *child = (struct sliced_child){launcher, group, outcome, group, .lifeline = {-1, -1}};
    if (!open_lifeline(child))
        return error_set_errno(err, "cannot set up time slices; use --mode interleaved");
    if (slices->count > 1)
        kill(-group, SIGSTOP);
    return true;
}

static double had_s(const struct sliced_child *child)
{
    return child->given_s + (child->stopped_s - child->began_s);
}

/* Choosing the one that has had least makes up for slices that ran over. */
static struct sliced_child *furthest_behind(const struct time_slices *slices,
                                            const struct sliced_child *except)
{
    struct sliced_child *next = NULL;
    FOR_EACH (child, slices->children, slices->count)
        if (child->group && child != except && (!next || had_s(child) < had_s(next)))
            next = child;
    return next;
}

/* The clock is read before each signal, because the threads that it wakes may take our CPU. */
static void pass_to(struct time_slices *slices, struct sliced_child *next)
{
    if (slices->current) {
        slices->current->stopped_s = clock_now_s();
        kill(-slices->current->group, SIGSTOP);
    }
    slices->current = next;
    next->given_s = had_s(next);
    slices->busy_s = next->began_s = clock_now_s();
    slices->due_s = next->began_s + SLICE_S;
    kill(-next->group, SIGCONT);
}

double time_slices_advance(struct time_slices *slices)
{
    struct sliced_child *current = slices->current;
    struct sliced_child *next = furthest_behind(slices, current);
    double now_s = clock_now_s();
    if (!next)
        return INFINITY; /* the last one runs on */
    if (current && now_s < slices->due_s)
        return slices->due_s;
    if (!current) {
        pass_to(slices, next);
        return slices->due_s;
    }
    slices->due_s = now_s + SLICE_S;
    if (tree_is_busy(current->launcher, &current->busy_thread)) {
        slices->busy_s = now_s;
        if (current->given_s + (now_s - current->began_s) > had_s(next))
            pass_to(slices, next);
    } else if (now_s - slices->busy_s > LONGEST_SLICED_WAIT_S) {
        current->outcome->waited_long = true; /* perhaps for a child that is stopped */
        pass_to(slices, next);
    }
    return slices->due_s;
}

void time_slices_note_end(struct time_slices *slices, pid_t launcher)
{
    FOR_EACH (child, slices->children, slices->count) {
        if (child->launcher != launcher || !child->group)
            continue;
        struct child_report *report = &child->outcome->report;
        double last_s = fmax((double)report->end_ns / 1e9 - child->began_s, 0);
        if (child->began_s > 0)
            report->usage.wall_ns =
                (int64_t)fmin((child->given_s + last_s) * 1e9, (double)report->usage.wall_ns);
        child->outcome->sliced = true;
        child->group = 0;
        if (slices->current == child)
            slices->current = NULL;
    }
}

void time_slices_release(struct time_slices *slices)
{
    FOR_EACH (child, slices->children, slices->count) {
        if (child->group)
            kill(-child->group, SIGCONT);
        FOR_EACH (end, child->lifeline, COUNT_OF(child->lifeline))
            descriptor_close(end);
    }
    free(slices->children);
    *slices = (struct time_slices){0};
}

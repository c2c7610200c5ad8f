/* Gives several children the whole machine in turn, by SIGSTOP and SIGCONT to their process groups.
 *
 * A child is stopped only while it has a thread that could run, so that its sleeps and its waits
 * for I/O pass in its own time. The sum of its slices then stands for its wall time. */
#pragma once

#include <sys/types.h>

#include "adapters/os/child.h"
#include "core/base/error.h"

struct sliced_child {
    pid_t launcher;
    pid_t group; /* 0 once it has ended */
    struct child_outcome *outcome;
    pid_t busy_thread; /* the last that was seen running */
    int lifeline[2];   /* a pipe whose closing makes the kernel continue the group */
    double given_s;    /* before its latest slice */
    double began_s;    /* of that slice, or 0 */
    double stopped_s;
};

struct time_slices {
    struct sliced_child *children;
    size_t count;
    struct sliced_child *current;
    double due_s;  /* when its slice ends */
    double busy_s; /* when it was last seen running */
};

/* Of a child that is held before its exec. All but the first are stopped. */
bool time_slices_add(struct time_slices *slices, pid_t launcher, pid_t group,
                     struct child_outcome *outcome, struct error *err);
/* Passes the machine on if that is due. Returns when to call again, on clock_now_s(). */
double time_slices_advance(struct time_slices *slices);
/* Once the launcher has reported: makes that child's wall time the sum of its slices. */
void time_slices_note_end(struct time_slices *slices, pid_t launcher);
/* Continues whatever is stopped. So does benchreg's death, by any signal. */
void time_slices_release(struct time_slices *slices);

/* The launcher's descendants, as /proc shows them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef void visit_thread(pid_t process, pid_t thread, void *context);

/* Every thread of every descendant. */
void tree_visit_below(pid_t launcher, visit_thread *visit, void *context);
void tree_signal_all(int signal_number);
/* Whether any of them is running or ready to run; also true if none can be seen. `*likely` is asked
 * first, and is set to the one that is found. */
bool tree_is_busy(pid_t launcher, pid_t *likely);

/* Time spent runnable but without a CPU, or -1. */
int tree_open_schedstat(pid_t thread);
int64_t tree_read_queue_ns(int schedstat);

/* The kernel forgets a thread's queue time when it is reaped, and does not add it to the parent's.
 * So a tree's total is gathered by polling, and lacks each thread's last moments. */
struct queue_times {
    void *threads; /* a tsearch() tree of the last figure seen for each */
    int64_t total_ns;
    pid_t group;     /* the child's */
    bool left_group; /* polling saw a process in another */
};

/* False if the kernel does not say. */
bool queue_times_note(struct queue_times *times, pid_t thread);
void queue_times_poll(struct queue_times *times);
void queue_times_release(struct queue_times *times);

/* Records the footprint of a whole process tree, and can refuse its writes.
 *
 * It uses seccomp's user notification (Linux 5.5), not ptrace: only the calls of interest stop the
 * child, and programs that use ptrace themselves, such as those built with ASan, still work. */
#pragma once

#include <sys/types.h>

#include "adapters/os/child.h"
#include "adapters/os/footprint.h"

/* Each stop costs some tens of microseconds. Programs' starts, writes and sockets are always seen.
 */
enum trace_scope {
    TRACE_WRITES,
    TRACE_OPENS, /* for reading too */
    TRACE_LOOKS, /* and calls that only ask about a file */
};

struct traced_start {
    const char *program;
    const char *cwd;
    struct string_list arguments; /* after the program's name */
    struct string_list env;
};

/* Is told of what a process is about to do, while that waits. */
struct trace_listener {
    bool (*wants_start)(const char *program);
    void (*before_start)(struct trace_listener *listener, const struct traced_start *start);
    void (*before_change)(struct trace_listener *listener, const char *path);
};

/* Called from the tracer's threads, one call at a time. One that is NULL always says yes. */
struct trace_guard {
    enum trace_scope scope;
    bool (*records)(struct trace_guard *guard, enum touch touch, const char *name);
    /* Before the process makes, changes or removes a file. If not, that fails with EROFS. */
    bool (*permits)(struct trace_guard *guard, pid_t process, const char *path, bool appends);
    struct trace_listener *listener; /* or NULL */
};

struct tracer;

bool tracing_is_allowed(void);
/* The guard, if there is one, must outlive it. */
struct tracer *tracer_open(struct trace_guard *guard);
/* For child_spec.filter. NULL where tracing is not possible, as the footprint then says. */
struct child_filter *tracer_filter(struct tracer *tracer);
/* Hands over the sorted footprint. From then on calls go through, unrecorded and unguarded. */
void tracer_finish(struct tracer *tracer, struct footprint *footprint);
/* The traced calls of a process that is still alive then fail. */
void tracer_close(struct tracer *tracer);

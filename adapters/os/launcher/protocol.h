/* What benchreg and its launcher say to each other. The launcher uses libc alone. */
#pragma once

#include <sys/types.h>

#include "adapters/os/launcher/report.h"

/* The launcher's ends of the channels, at fixed descriptors. */
enum {
    LAUNCHER_SOCKET = 3, /* requests in, replies out */
    LAUNCHER_GATE,       /* a byte here releases the held child */
    LAUNCHER_STDOUT,
    LAUNCHER_STDERR,
    LAUNCHER_FD_END
};

/* The strings that come first in a request. Empty means none. */
enum { PATH_PROGRAM, PATH_CWD, PATH_STDIN, PATH_STDOUT, PATH_STDERR, PATH_COUNT };

/* Followed by the filter, then the paths, the arguments and the environment, each ended by NUL. */
struct launch_request {
    size_t filter_bytes;
    size_t string_bytes;
    size_t argument_count;
    size_t env_count;
    int64_t timeout_ns;
    int64_t grace_ns;
    int cpu; /* below 0: any */
    bool fixed_layout;
    bool follow_tree;
    bool skip_queue_time;
    bool spare_survivors;
};

/* A request gets two replies: the child is held (with its seccomp listener, if any), then it has
 * ended. A child that fails before the hold gets only the second. SIGTERM ends it early. */
struct launch_reply {
    pid_t held; /* 0 in the second reply */
    struct child_report report;
};

/* Serves requests until the socket closes, then ends whatever it still has. */
void launcher_serve(void);

/* A child's life from fork to exec. */
#pragma once

#include <sys/resource.h>

#include "adapters/os/launcher/protocol.h"

struct launch {
    struct launch_request request;
    void *filter;
    char **paths;
    char **argv;
    char **env;
};

/* Written by the child just before its exec. It must be in shared memory. */
struct launch_start {
    struct child_report report;
    int64_t time_ns;
    int64_t queue_ns;
    struct rusage usage; /* spent on being set up and held, and so not the command's */
};

/* The child's pid, or -1. */
pid_t spawn_held(const struct launch *launch, struct launch_start *start);
bool spawn_send_reply(const struct launch_reply *reply, int attached_fd);
int64_t spawn_now_ns(void);

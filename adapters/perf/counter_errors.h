/* What stands between a user and a count, and what to do about it. */
#pragma once

#include "core/base/string_list.h"

enum obstacle {
    OBSTACLE_NONE,
    /* perf_event_open as a whole */
    OBSTACLE_PARANOID,
    OBSTACLE_SECURITY_MODULE,
    OBSTACLE_SECCOMP,
    OBSTACLE_NO_SYSCALL,
    OBSTACLE_DESCRIPTORS,
    /* the PMU as a whole */
    OBSTACLE_NO_PMU,
    OBSTACLE_USER_ONLY,
    OBSTACLE_NO_PRIVILEGE_FILTER,
    OBSTACLE_BUSY,
    OBSTACLE_NONSENSE,
    /* one event */
    OBSTACLE_NO_SUCH_EVENT,
    OBSTACLE_NEEDS_PRIVILEGE,
    OBSTACLE_SYSTEM_WIDE,
    OBSTACLE_KERNEL_EVENT,
    OBSTACLE_TOTAL_ONLY,
    OBSTACLE_GROUP_SPLIT,
    OBSTACLE_SOME_CORES,
    OBSTACLE_REFUSED,
    OBSTACLE_COUNT
};

/* A set of them. */
#define OBSTACLE_BIT(obstacle) (1u << (obstacle))

/* What an errno of perf_event_open means for one event, on a kernel that lets others open. */
enum obstacle obstacle_from_errno(int number);
/* A few words, to stand where the count would. */
const char *obstacle_reason(enum obstacle obstacle);
/* Adds one paragraph for each in the set. */
void obstacles_advise(unsigned obstacles, int paranoid, struct string_list *advice);

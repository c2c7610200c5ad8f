/* What stands between a user and a count, and what to do about it. */
#pragma once

#include "core/base/string_list.h"

enum counter_error {
    COUNTER_ERROR_NONE,
    /* perf_event_open as a whole */
    COUNTER_ERROR_PARANOID,
    COUNTER_ERROR_SECURITY_MODULE,
    COUNTER_ERROR_SECCOMP,
    COUNTER_ERROR_NO_SYSCALL,
    COUNTER_ERROR_DESCRIPTORS,
    /* the PMU as a whole */
    COUNTER_ERROR_NO_PMU,
    COUNTER_ERROR_USER_ONLY,
    COUNTER_ERROR_NO_PRIVILEGE_FILTER,
    COUNTER_ERROR_BUSY,
    COUNTER_ERROR_NONSENSE,
    /* one event */
    COUNTER_ERROR_NO_SUCH_EVENT,
    COUNTER_ERROR_NO_CODE,
    COUNTER_ERROR_NEEDS_PRIVILEGE,
    COUNTER_ERROR_SYSTEM_WIDE,
    COUNTER_ERROR_KERNEL_EVENT,
    COUNTER_ERROR_TOTAL_ONLY,
    COUNTER_ERROR_GROUP_SPLIT,
    COUNTER_ERROR_SOME_CORES,
    COUNTER_ERROR_REFUSED,
    COUNTER_ERROR_COUNT
};

/* A set of them. */
#define COUNTER_ERROR_BIT(error) (1u << (error))

/* What an errno of perf_event_open means for one event, on a kernel that lets others open. */
enum counter_error counter_error_from_errno(int number);
/* A few words, to stand where the count would. */
const char *counter_error_reason(enum counter_error error);
/* Adds one paragraph for each in the set. */
void counter_errors_advise(unsigned errors, int paranoid, struct string_list *advice);
/* The one that such a paragraph is about, or COUNTER_ERROR_NONE. */
enum counter_error counter_error_of_advice(const char *paragraph);

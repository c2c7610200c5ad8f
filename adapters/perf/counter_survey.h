/* What this user can count on this machine, for `doctor` and `events`. */
#pragma once

#include <stdbool.h>

#include "core/base/string_list.h"

struct perf_kernel;

struct counter_access {
    struct string_list cpu_pmus; /* one for each type of core */
    bool paranoid_known;
    int paranoid;              /* kernel.perf_event_paranoid */
    bool software;             /* the task clock counts */
    bool hardware;             /* instructions or cycles count */
    bool instructions;         /* instructions do */
    bool kernel;               /* work done in the kernel counts too */
    struct string_list advice; /* one paragraph for each thing that is missing */
};

/* `system_root` is "" or a folder that holds sys/ and proc/. A NULL kernel is the real one. */
void counter_access_init(struct counter_access *access, const char *system_root,
                         const struct perf_kernel *kernel);
void counter_access_release(struct counter_access *access);

enum event_family {
    FAMILY_SOFTWARE,
    FAMILY_HARDWARE,
    FAMILY_CACHE,
    FAMILY_SYSFS,
    FAMILY_LIBPFM,
    FAMILY_COUNT
};

struct surveyed_event {
    char *name;
    enum event_family family;
    const char *reason; /* why it cannot be counted; NULL if it can */
    bool user_only;
    bool from_rusage;
};

struct event_survey {
    struct surveyed_event *items; /* by family */
    size_t count;
};

/* Probes every event that has a name here and matches one of the globs, if there are any. */
void event_survey_init(struct event_survey *survey, const struct string_list *globs,
                       const char *system_root, const struct perf_kernel *kernel);
void event_survey_release(struct event_survey *survey);

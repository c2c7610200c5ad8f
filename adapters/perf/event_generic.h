/* perf's portable event names: software, hardware and cache. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/string_list.h"

enum event_trait {
    TRAIT_CLOCK = 1 << 0,       /* nanoseconds, with the kernel's whatever the modifiers say */
    TRAIT_IN_KERNEL = 1 << 1,   /* reads 0 when the kernel is left out */
    TRAIT_TANDEM_SAFE = 1 << 2, /* means something when two commands share a CPU */
    TRAIT_STEADY = 1 << 3,      /* any running code adds to it, at a few a nanosecond at most */
};

/* What rusage knows of it. */
enum rusage_twin {
    TWIN_NONE,
    TWIN_WALL_TIME,
    TWIN_CPU_TIME,
    TWIN_PAGE_FAULTS,
    TWIN_CONTEXT_SWITCHES
};

struct generic_event {
    char spelling[48]; /* the name that was looked up, in perf's letter case */
    uint32_t type;
    uint64_t config;
    unsigned traits;
    enum rusage_twin twin;
    unsigned ratio;       /* shared by the parts of a ratio; 0: none */
    const char *arm_name; /* the same event in an Arm PMU's sysfs, or NULL */
};

/* The ratio of instructions and cycles, which every plan counts in its first pass. */
enum { RATIO_CYCLES = 1 };

/* Ignores letter case. */
bool generic_event_find(const char *name, struct generic_event *found);
/* Adds one name for each event of a perf type, and with `aliases` its other names too. */
void generic_event_names(uint32_t type, bool aliases, struct string_list *names);

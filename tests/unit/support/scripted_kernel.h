/* A kernel with PMUs of any shape, and a /sys and /proc to match, for machines that are not here.
 */
#pragma once

#include "adapters/perf/counters.h"
#include "adapters/perf/perf_kernel.h"

enum { SCRIPTED_PMU_LIMIT = 2, SCRIPTED_FD_LIMIT = 512, SCRIPTED_RUN_NS = 1000000 };

struct scripted_pmu {
    const char *name;
    uint32_t type;
    const char *cpus; /* NULL: sysfs has no such file */
    int counters;
    int taken;         /* by the NMI watchdog: groups that need them open, but never run */
    double time_share; /* of the child's time that it spends on these cores */
    uint64_t lacks;    /* a generic event's config, plus 1, that gives ENOENT */
};

struct scripted_counter {
    bool open;
    struct perf_opening opening;
    const struct scripted_pmu *pmu; /* NULL: software */
    uint64_t reads;
};

struct scripted_kernel {
    struct perf_kernel kernel;
    struct scripted_pmu pmus[SCRIPTED_PMU_LIMIT];
    int paranoid;
    bool root;
    int refusal;         /* the errno of every open */
    int pmu_refusal;     /* the errno of every open of a hardware event */
    int filter_refusal;  /* the errno for a hardware event with :u or :k */
    bool counts_nothing; /* hardware events read 0 */
    bool counts_wildly;  /* a trial reads a billion, though at a rate that could be true */
    bool short_run;      /* the child ends before the kernel rotates any counters */
    /* What a hardware event counts in a whole run. NULL: scripted_count(). */
    uint64_t (*count_of)(uint64_t config);

    char system_root[32];
    struct scripted_counter counters[SCRIPTED_FD_LIMIT];
    const char *visiting;
    int opens;
};

/* Call once the fields above system_root are set. Writes the system root. */
void scripted_kernel_boot(struct scripted_kernel *kernel);
/* Adds a file to the system root, or to the folder of a PMU there. */
void scripted_kernel_write(const struct scripted_kernel *kernel, const char *path,
                           const char *content);
void scripted_pmu_write(const struct scripted_kernel *kernel, const char *pmu, const char *path,
                        const char *content);
uint64_t scripted_count(uint64_t config);

/* A plan, and the readings of one round of all its passes. */
struct scripted_round {
    struct scripted_kernel *kernel;
    struct counter_plan *plan;
    struct meter *meter;
    struct readings readings;
    size_t first_pass_count; /* how many of the readings came from pass 0 */
    char *advice;            /* the paragraphs, one a line */
};

/* `events` may be NULL. Rusage says 3 s of CPU time, 77 page faults and 5 context switches. */
struct scripted_round scripted_round_run(struct scripted_kernel *kernel, const char *events,
                                         struct counter_request request);
const struct reading *scripted_reading(const struct scripted_round *round, const char *name);
/* Fails the test if a descriptor is left open. */
void scripted_round_release(struct scripted_round *round);

/* What to ask the kernel to sample, given the request and what this machine and user allow. */
#pragma once

#include <linux/perf_event.h>

#include "adapters/perf/pmu.h"
#include "adapters/sampler/sampler.h"

struct perf_plan {
    char *event; /* as perf would name it */
    bool is_clock;
    bool follows_time;  /* any running code is sampled at the full rate */
    bool misses_kernel; /* against the user's wish */
    char *fallback;     /* why the event is not the one that was meant, or NULL */
    struct perf_event_attr attr;
    struct perf_code codes[CORE_TYPE_LIMIT]; /* each CPU takes the first that it knows */
    size_t code_count;
};

/* Release the plan whatever the outcome. */
bool perf_plan_init(struct perf_plan *plan, const struct sampler_request *request,
                    struct error *err);
/* A descriptor, or minus errno. */
int perf_plan_open(const struct perf_plan *plan, pid_t pid, int cpu);
/* What the kernel had no room for, if it is new enough to say; else 0. */
uint64_t perf_plan_read_lost(const struct perf_plan *plan, int fd);
void perf_plan_release(struct perf_plan *plan);

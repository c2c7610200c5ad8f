/* This machine, as this user may count on it. */
#pragma once

#include <stdbool.h>

#include "adapters/perf/counter_errors.h"
#include "adapters/perf/perf_kernel.h"
#include "adapters/perf/pmu.h"

struct counter_host {
    const struct perf_kernel *kernel;
    struct pmus pmus;
    bool paranoid_known;
    int paranoid;
    enum counter_error forbidden; /* why no event at all opens */
    bool user_only;               /* events open only if they leave out the kernel */
    bool lacks_privilege_filter;
    bool counts_nonsense; /* set by probe_pmu() */
};

/* A NULL kernel is the real one. */
void counter_host_init(struct counter_host *host, const char *system_root,
                       const struct perf_kernel *kernel);
/* Opens an event on ourselves and closes it again. Gives 0 or the errno. */
int counter_host_try(const struct counter_host *host, struct perf_code code,
                     enum privilege privilege);
void counter_host_release(struct counter_host *host);

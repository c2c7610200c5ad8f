/* The counters for each benchmark of a suite. Making them checks what the config alone cannot. */
#pragma once

#include "adapters/perf/counters.h"
#include "harness/config/config.h"

struct counter_plans {
    struct shared_plan {
        char *request;
        struct counter_plan *plan;
    } * items;
    size_t count;
};

/* Fails for an unknown event, a threshold on no metric, or a meter that is not installed. */
bool counter_plans_init(struct counter_plans *plans, const struct config *config,
                        struct error *err);
/* NULL if the benchmark's meter uses no counters. */
const struct counter_plan *counter_plans_find(const struct counter_plans *plans,
                                              const struct benchmark_config *benchmark);
void counter_plans_release(struct counter_plans *plans);

/* Performance counters, through perf_event_open. */
#pragma once

#include <stdbool.h>

#include "adapters/meter/meter.h"
#include "core/base/error.h"
#include "core/base/string_list.h"

#define SCOPE_USER "user"
#define SCOPE_KERNEL "kernel"

struct perf_kernel;

struct counter_request {
    const struct string_list *events; /* each perhaps a comma list; none: perf stat's default set */
    int topdown_level;                /* 0: off */
    bool multiplex;                   /* share the counters in one run, rather than run again */
    const char *system_root;          /* "" or a folder that holds sys/ and proc/ */
    bool over_time;                   /* for counter_meter_read_interval(); implies multiplex */
    const struct perf_kernel *kernel; /* NULL: the real one */
};

/* What this machine can count of a request, and in which pass. */
struct counter_plan;

/* Fails only for a name that is wrong. What cannot be counted here is read as unsupported. */
struct counter_plan *counter_plan_new(const struct counter_request *request, struct error *err);
/* What is missing, why, and how to get it: one paragraph for each cause. */
const struct string_list *counter_plan_advice(const struct counter_plan *plan);
/* Adds the name of each metric that the plan reads, supported or not. */
void counter_plan_metric_names(const struct counter_plan *plan, struct string_list *names);
/* Whether a counter really counts the event of that name, with or without modifiers; for
 * NULL, whether any counts at all. */
bool counter_plan_counts(const struct counter_plan *plan, const char *name);
void counter_plan_free(struct counter_plan *plan);

/* The plan must outlive the meter, which may keep a file in the folder during a run. */
struct meter *counter_meter_open(const struct counter_plan *plan, const char *folder);
/* Between attach and collect: adds what was counted since the last call, or since the exec. */
void counter_meter_read_interval(struct meter *meter, struct readings *readings);

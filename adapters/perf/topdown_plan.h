/* The top-down part of a counter plan: which events it adds, and what their counts then say. */
#pragma once

#include "adapters/perf/counter_host.h"
#include "adapters/perf/counters.h"
#include "adapters/perf/event.h"
#include "adapters/perf/topdown_model.h"
#include "adapters/perf/topdown_perf.h"
#include "core/run/metric.h"

/* A model's event, as indices into the plan's events. */
struct topdown_input {
    const struct topdown_term *term;
    size_t event;
    size_t clock;
};

/* Zeroed, it is off. */
struct topdown_plan {
    const struct topdown_model *model; /* NULL: the nodes are unsupported, for `reason` */
    const char *reason;
    const struct topdown_node **nodes;
    size_t node_count;
    struct topdown_input *inputs;
    size_t input_count;
    struct topdown_perf deeper; /* the levels that the model lacks; all, if there is none */
};

/* Adds hidden events, in groups that fit this PMU, and any advice. Gives what was in the way. */
enum counter_error topdown_plan_init(struct topdown_plan *plan,
                                     const struct counter_request *request,
                                     const struct counter_host *host, struct events *events,
                                     struct string_list *advice);
/* Adds a reading for each of the model's nodes. `counts` has an element for each of the events. */
void topdown_plan_read(const struct topdown_plan *plan, const struct events *events,
                       const struct perf_count *counts, struct readings *readings);
void topdown_plan_release(struct topdown_plan *plan);

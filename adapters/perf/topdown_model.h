/* How each CPU's events become the fractions of core/run/topdown.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "adapters/perf/pmu.h"
#include "core/run/topdown.h"

/* Every event is counted in a group with the term of this name, and stands in formulas as its
 * count over that one's. So events that were counted in different runs can be combined. */
#define TOPDOWN_CLOCK "clock"

/* A raw event, or a formula: + - * / and parentheses over numbers and other terms. A term named
 * like a node, less TOPDOWN_PREFIX, defines that node. */
struct topdown_term {
    const char *name;
    uint64_t code;
    const char *formula;
};

struct topdown_model {
    const char *title;
    const char *cpus;        /* a regular expression for the whole of cpu_identity() */
    const char *sysfs_event; /* if not NULL, the PMU must have it */
    const struct topdown_term *const *tables; /* ends in NULL; an earlier table's term wins */
};

/* The first that matches is used. */
extern const struct topdown_model topdown_models[];
extern const size_t topdown_model_count;

/* Such as "GenuineIntel-6-8E-smt" or "arm-41-d49-r0p3", for the cores that the PMU serves. The
 * caller frees it. */
char *cpu_identity(const char *system_root, const struct pmu *pmu);
const struct topdown_model *topdown_model_find(const char *identity, const struct pmu *pmu);
const struct topdown_term *topdown_term_find(const struct topdown_model *model, const char *name);

typedef double topdown_rate_fn(const struct topdown_term *event, void *context);

/* False if the model lacks the node. The fraction is within [0, 1], or NaN where a rate is. */
bool topdown_evaluate(const struct topdown_model *model, const struct topdown_node *node,
                      topdown_rate_fn *rate_of, void *context, double *fraction);

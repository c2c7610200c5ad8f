/* Which functions account for the difference between two profiles. */
#pragma once

#include <stdint.h>

#include "core/base/string_list.h"
#include "core/run/caveat.h"

/* Self costs, of one run. */
struct function_change {
    char *function;
    char *module;
    char *caller; /* of a culprit: the one for which it did most of the added work, or NULL */
    double base;
    double head;
    double margin; /* how far noise could have moved head - base */
    bool certain;  /* it moved further than that, and enough to matter */
};

enum graph_kind { GRAPH_DIFF, GRAPH_BASE, GRAPH_HEAD, GRAPH_KIND_COUNT };
extern const char *const graph_kind_names[GRAPH_KIND_COUNT];

struct explanation {
    char *machine; /* its name; NULL: the head's */
    char *side;    /* as in its comparison */
    char *benchmark;
    char *metric;  /* whose change it set out to explain */
    char *failure; /* why there is nothing below, or NULL */
    char *source;
    char *event;
    char *unit;
    size_t rounds;
    bool tandem;
    bool starved;     /* there are too few samples to clear any function */
    uint64_t samples; /* of both sides */
    double base;      /* whole costs, of one run */
    double head;
    double expected;                 /* the added cost that there was to explain, or 0 */
    struct function_change *changes; /* by added cost, highest first */
    size_t change_count;
    struct caveats caveats;
    struct string_list graphs;        /* the files that were saved */
    char *pictures[GRAPH_KIND_COUNT]; /* the graphs as SVG, for a report that holds them; or NULL */
};

static inline double function_change_delta(const struct function_change *change)
{
    return change->head - change->base;
}

static inline bool function_change_is_culprit(const struct function_change *change)
{
    return change->certain && change->head > change->base;
}

/* The function that added most, or NULL if none is certain to have added anything. */
const struct function_change *explanation_culprit(const struct explanation *explanation);
/* The sum of the certain changes, both up and down. */
double explanation_accounted(const struct explanation *explanation);
/* The most that any one function can have added without being named. */
double explanation_blind_spot(const struct explanation *explanation);
void explanation_drop_changes(struct explanation *explanation);
void explanation_release(struct explanation *explanation);

/* Which functions account for the difference between two profiles. */
#pragma once

#include <stdint.h>

#include "core/base/string_list.h"
#include "core/base/text.h"
#include "core/run/cause.h"
#include "core/run/caveat.h"

/* The best sampler for the metric could not be used. */
#define CAVEAT_OTHER_SAMPLER "other-sampler"

/* One source line of a function, as the head numbers it. */
struct line_change {
    char *file; /* from the root of the head's tree, or else absolute */
    unsigned line;
    double delta;
    bool touched; /* by the diff */
    char *source; /* its text, or NULL; no document holds it */
};

/* Self costs, of one run. */
struct function_change {
    char *function;
    char *module;
    char *caller;   /* if it is certain: the one behind most of the change, or NULL */
    char *waits_in; /* the calls, in a profile of waits; else NULL */
    double base;
    double head;
    double margin; /* how far noise could have moved head - base */
    bool certain;  /* it moved further than that, and enough to matter */

    struct line_change *lines; /* of a culprit: those that gained most, highest first */
    size_t line_count;
    enum in_diff touched;
    char *touched_caller; /* if it is not touched itself: the nearest caller that is, or NULL */
    char *edited_file;    /* where the diff first touches the one or the other, or NULL */
    unsigned edited_line;
};

/* Of a file whose size is explained. */
struct section_change {
    char *name;
    double base;
    double head;
};

enum graph_kind { GRAPH_DIFF, GRAPH_BASE, GRAPH_HEAD, GRAPH_KIND_COUNT };
extern const char *const graph_kind_names[GRAPH_KIND_COUNT];

/* The piece of work whose costs are given. */
enum cost_per { PER_RUN, PER_REQUEST, PER_ITERATION, COST_PER_COUNT };
extern const char *const cost_per_names[COST_PER_COUNT];

struct explanation {
    char *machine; /* its name; NULL: the head's */
    char *side;    /* as in its comparison */
    char *benchmark;
    char *metric;            /* whose change it set out to explain */
    struct string_list also; /* further metrics, whose change has the same answer */
    bool repeated;           /* its metric is among another's `also`, so people are not shown it */
    bool improved;           /* it is a saving that is to be explained */
    char *failure;           /* why there is nothing below, or NULL */
    bool unsuited;           /* that is for want of a sampler that suits the metric */
    char *note;              /* why nothing is named, as a document said; else NULL */
    char *source;
    char *event;
    char *unit;
    size_t rounds;
    bool tandem;
    enum cost_per per;
    bool starved;     /* there are too few samples to clear any function */
    uint64_t samples; /* of both sides */
    double base;      /* whole costs, of one run */
    double head;
    double wall;     /* the base's wall time, where the costs are only the waits in it; else 0 */
    double expected; /* the size of the change that there was to explain, or 0 */
    struct function_change *changes; /* by added cost, highest first */
    size_t change_count;
    struct section_change *sections; /* that changed, likewise */
    size_t section_count;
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

/* What a change is given as a share of. */
static inline double explanation_whole(const struct explanation *explanation)
{
    return explanation->wall > 0 ? explanation->wall : explanation->base;
}

/* Whether it is beside this metric that people are given the answer, which they get only once. */
static inline bool explanation_speaks_for(const struct explanation *explanation, const char *metric)
{
    return !explanation->repeated && string_equal(explanation->metric, metric);
}

/* A change of cost, as far as it goes the way that is to be explained. */
static inline double explanation_toward(const struct explanation *explanation, double delta)
{
    return explanation->improved ? -delta : delta;
}

/* The change at that place, from the greatest rise or, if it improved, the greatest saving. */
static inline struct function_change *explanation_ranked(const struct explanation *explanation,
                                                         size_t rank)
{
    return &explanation
                ->changes[explanation->improved ? explanation->change_count - 1 - rank : rank];
}

/* The few functions that account for most of the change, in that order. */
struct answer {
    const struct function_change *items[3];
    size_t count;
};
struct answer explanation_answer(const struct explanation *explanation);
/* The first of those, or NULL if none is certain. */
const struct function_change *explanation_culprit(const struct explanation *explanation);
/* The line to look at first: one that gained, or else where the diff touches it. May be NULL. */
const char *function_change_place(const struct function_change *change, unsigned *line);
/* It borrows its strings, and is against no commit. */
struct cause explanation_cause(const struct explanation *explanation,
                               const struct function_change *change);

/* The sum of the certain changes, both up and down, toward what is to be explained. */
double explanation_accounted(const struct explanation *explanation);
/* The most that any one function can have moved that way without being named. */
double explanation_blind_spot(const struct explanation *explanation);
void explanation_drop_changes(struct explanation *explanation);
void explanation_release(struct explanation *explanation);

/* What a command has to report: runs, and the verdicts on them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/profile/explanation.h"
#include "core/run/run.h"
#include "core/run/timeline.h"
#include "core/verdict/ranking.h"

/* Worst first: the overall verdict is the first that a deciding comparison has. */
enum verdict {
    VERDICT_FAILED,
    VERDICT_REGRESSION,
    VERDICT_INCONCLUSIVE,
    VERDICT_IMPROVEMENT,
    VERDICT_UNCHANGED,
    VERDICT_NEW,
    VERDICT_REMOVED,
    VERDICT_COUNT
};
extern const char *const verdict_names[VERDICT_COUNT];

/* What a comparison rests on. */
enum basis { BASIS_TANDEM, BASIS_INTERLEAVED, BASIS_HISTORY, BASIS_COUNT };
extern const char *const basis_names[BASIS_COUNT];

/* What a comparison brings to the geometric mean over its suite. */
struct mean_term {
    double margin;      /* half the width of the 95% interval of log(head / base); NaN: left out */
    char *inner_metric; /* METRIC, for a benchmark's own result "INNER METRIC"; else NULL */
    bool higher_is_better;
    enum benchmark_stop stop;
    char *excuse; /* why it may make the mean regress; or NULL */
    size_t mean;  /* the position in the summary, from 1, of the mean that it is part of; or 0 */
};

/* One metric of one benchmark, head against base. A number that is not known is NaN. */
struct comparison {
    char *machine; /* its name; NULL: the head's */
    char *side;    /* the head's; NULL if that is a single run */
    char *benchmark;
    char *metric;
    char *unit;
    enum basis basis;
    enum verdict verdict;
    bool gated;
    bool primary;
    bool exact;   /* the metric is */
    bool decides; /* gated, and not merely open with an interval close about its threshold */
    double base;  /* typical values */
    double head;
    double change; /* head / base - 1 */
    double delta;
    double low; /* the 95% interval of the change */
    double high;
    double threshold;
    size_t evidence; /* rounds, or earlier sittings */
    size_t rank;     /* the head's and the base's, if sides were ranked by this metric; else 0 */
    size_t base_rank;
    struct layout_summary layouts; /* the head's, if the metric can depend on them */
    enum sameness_finding same;    /* FILES or CODE, if it is unchanged on that evidence */
    /* For an inconclusive verdict: */
    bool futile;            /* more rounds could not settle it */
    double detectable;      /* the smallest change that could have been seen */
    double settling_budget; /* the seconds that would probably settle it */
    enum limit limit;
    char *note;
    char *accepted; /* why this regression is intended, and so decides nothing; or NULL */
    struct mean_term term;
};

/* The interval of fewer is wide for want of degrees of freedom, and says little of the noise. */
enum { FEWEST_ROUNDS_TO_FORECAST = 5 };

/* Stands for the benchmark in a comparison that is a mean over the suite. */
#define SUMMARY_NAME "(geomean)"

/* Whether its whole benchmark failed, as against losing this metric, which the base has. */
bool comparison_fails_benchmark(const struct comparison *comparison);

struct comparisons {
    struct comparison *items;
    size_t count;
};

/* With every number unknown. The address holds until the next call. */
struct comparison *comparisons_add(struct comparisons *comparisons, const char *benchmark,
                                   const char *metric, const char *unit);
/* The first for this metric, or NULL. */
const struct comparison *comparisons_find(const struct comparisons *comparisons,
                                          const char *metric);
/* Moves all of `more` to the end. */
void comparisons_take(struct comparisons *comparisons, struct comparisons *more);
void comparisons_sort_worst_first(struct comparisons *comparisons);
void comparisons_release(struct comparisons *comparisons);

enum result_kind {
    RESULT_STAT,    /* one run, not judged */
    RESULT_RUN,     /* a single run against history, after any bases and heads that confirmed it */
    RESULT_COMPARE, /* the base's run, then each head's */
    RESULT_HISTORY, /* stored runs, oldest first */
};

struct result {
    enum result_kind kind;
    struct runs runs;
    struct comparisons comparisons; /* all of the head's suite */
    /* For each head and metric, the geometric mean of those. Its `evidence` counts benchmarks. */
    struct comparisons summary;
    const struct timeline *timeline;  /* of `stat -I`, less what is already printed; else NULL */
    struct explanation *explanations; /* at most one for each comparison */
    size_t explanation_count;
    struct rankings rankings; /* where there are more than two sides */
    struct runs joined_heads; /* borrowed by a view that shows several heads as one; else empty */
};

/* The run that is being judged, or NULL. Of several, and in a history, it is the last. */
const struct run *result_head(const struct result *result);
/* The base that `head`, one of the result's runs, was held against; NULL if it is no head. */
const struct run *result_base_of(const struct result *result, const struct run *head);
/* How many heads were held against `base`, one of the result's runs or NULL. They follow it. */
size_t result_count_heads(const struct result *result, const struct run *base);
/* The base of a comparison, or NULL. */
const struct run *result_base(const struct result *result);
/* Whether the sides are variants of one revision, which says nothing of its commit. */
bool result_compares_variants(const struct result *result);
/* The suite of a side, or with NULL, of the whole result, which has runs. The caller frees it. */
char *result_suite(const struct result *result, const char *side);
/* Gives each run of one comparison another name, wherever the result has it. */
void result_rename_sides(struct result *result, const char *const *names);
enum verdict result_verdict(const struct result *result);
/* Whether any deciding comparison or mean has this verdict. */
bool result_has(const struct result *result, enum verdict verdict);

/* Copies that share their strings with the result. */
struct findings {
    struct comparison *items;
    size_t count;
};

/* The comparisons, and then the gated means, but for those that repeat a benchmark's verdict. */
struct findings result_findings(const struct result *result);
void findings_release(struct findings *findings);

/* Whether it is inconclusive, or has a gate that is `new` although there was something before. */
bool result_is_open(const struct result *result);
/* Whether it has gates, and not one of them could be measured. */
bool result_lacks_usable_gate(const struct result *result);
/* The one that was made for it, or else one that it shares; or NULL. */
const struct explanation *result_explanation(const struct result *result,
                                             const struct comparison *comparison);
void result_release(struct result *result);

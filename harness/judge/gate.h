/* Which metrics are gated, at what threshold, and how evidence becomes a verdict. */
#pragma once

#include "core/run/threshold.h"
#include "core/verdict/result.h"
#include "stats/summary.h"

struct judge_rules {
    const struct thresholds *thresholds;
    size_t suite_size; /* the benchmarks that share the allowance of false alarms */
    size_t head_count; /* which share it too; 0 is 1 */
};

/* The stated intervals miss this often. */
#define STATED_ALPHA 0.05

struct gate {
    bool on;
    bool primary;
    bool named; /* a threshold turned it on, so it is never dropped for want of a counter */
    double fraction;
    double least_delta; /* in the metric's unit */
    double sure_alpha;  /* this metric's part of the suite's allowance, two-sided */
};

const char *gate_primary_metric(const struct benchmark *benchmark);
struct gate gate_of(const struct judge_rules *rules, const struct benchmark *benchmark,
                    const struct metric *metric);
/* The sure_alpha of a mean over the suite, one of `sharers` primary ones or of so many others. */
double gate_mean_alpha(bool primary, size_t sharers);
/* With fewer paired rounds, no change of any size may be sure. */
size_t gate_fewest_rounds(double sure_alpha);

/* A change as a fraction of the base, or in the metric's unit where the base is 0. */
struct effect {
    double base;
    double head;
    double estimate;
    struct interval stated; /* at STATED_ALPHA */
    struct interval sure;   /* at the gate's sure_alpha */
    size_t evidence;
    bool last_word; /* no more will be measured */
};

enum verdict gate_verdict(const struct effect *effect, double threshold, bool higher_is_better);

/* For a metric that has no baseline, or only one from another meter or scope. */
void gate_declare_new(const struct gate *gate, const struct benchmark *benchmark,
                      const struct metric *metric, bool measured_otherwise,
                      struct comparisons *comparisons);
/* Adds a comparison for each gated metric that is no longer asked for, or no longer reported. */
void gate_list_removed(const struct judge_rules *rules, const struct benchmark *before,
                       const struct benchmark *now, struct comparisons *comparisons);
/* If the metric's counter was multiplexed, leaves a named gate open, lifts any other, and says why.
 */
void gate_check_scaled(const struct gate *gate, const struct metric *metric,
                       struct comparison *comparison);
/* For a head whose work was cut off, where the base's was not: only a regression stands. */
void gate_check_cut_off(const struct benchmark *base, const struct benchmark *head,
                        struct comparison *comparison);
/* Adds the comparison that the effect supports. */
struct comparison *gate_judge(const struct gate *gate, const struct benchmark *benchmark,
                              const struct metric *metric, const struct effect *effect,
                              struct comparisons *comparisons);
/* For a metric with no samples now. `before` has its earlier ones, or is NULL. May add nothing. */
void gate_judge_absent(const struct gate *gate, const struct benchmark *benchmark,
                       const struct metric *metric, const struct metric *before,
                       struct comparisons *comparisons);
/* One comparison that speaks for a whole benchmark, such as a failed one. */
struct comparison *gate_declare_whole(const struct benchmark *benchmark, enum verdict verdict,
                                      struct comparisons *comparisons);

/* Whether a threshold for `typed` can apply to a metric of that name. */
bool gate_threshold_may_name(const char *typed, const char *metric);

/* Whether it says something of the code. Queue time only describes the machine. */
bool gate_compares(const struct metric *metric);

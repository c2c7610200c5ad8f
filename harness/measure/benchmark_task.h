/* Times one benchmark: picks the method, and runs rounds until the stopping rule says stop. */
#pragma once

#include "harness/judge/stopping_rule.h"
#include "harness/measure/executor.h"
#include "harness/measure/split_tandem.h"
#include "harness/measure/thermal.h"

struct benchmark_task {
    const struct benchmark_config *config; /* the last side's, which says how to measure */
    struct benchmark_side *sides;          /* of several, the first is the base */
    size_t side_count;
    struct runner_options options;
    struct judge_rules rules;
    struct random *random;
    struct thermal *thermal; /* NULL: the machine's speed does not matter */
    double max_wait_s;       /* left for waiting for the board to cool */
    /* Kept from one turn to the next: */
    struct stopping_rule stopping;
    struct layout_rounds layouts;
    struct split_tandem split;
    bool begun;
    bool method_chosen;
    bool parallel;      /* as `auto` found it */
    bool doubts_slices; /* the next round must be of `doubt_mode` */
    enum round_mode doubt_mode;
    bool warm_up_is_solo; /* see slow_warm_up.h */
    double setup_s;
};

/* The sides that are judged: all but a base. */
#define FOR_EACH_HEAD(side, task)                                                                  \
    FOR_EACH (side, (task)->sides + ((task)->side_count > 1),                                      \
              (task)->side_count - ((task)->side_count > 1))

/* Measures for at most `allowance_s`, which may be infinite. If that ends it before its own budget
 * does, a later call can go on. */
bool benchmark_task_run(struct benchmark_task *task, double allowance_s, struct error *err);
/* Whether `allowance_s` more could add to what is known. */
bool benchmark_task_wants_more(const struct benchmark_task *task, double allowance_s);

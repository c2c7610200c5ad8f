/* One benchmark's measuring: set-up, warm-up, rounds until the pace says stop, clean-up. */
#pragma once

#include "core/base/observer.h"
#include "harness/judge/stopping_rule.h"
#include "harness/measure/runner.h"
#include "harness/measure/thermal.h"
#include "stats/random.h"

struct trial_side {
    const struct benchmark_config *config;
    const struct build *build;
    struct benchmark *record;
};

struct trial {
    struct trial_side sides[MOST_CHILDREN]; /* the head is the last */
    size_t side_count;
    struct lane_options options;
    struct judge_rules rules;
    struct observer *observer;
    struct random *random;
    const char *system_root;
    const char *label;
    struct climate *climate; /* NULL: the machine's speed does not matter */
    /* Kept from one visit to the next: */
    struct pace pace;
    bool visited;
    double setup_s;
    double patience_s; /* left for waiting for the board to cool */
    bool method_chosen;
    size_t first_side[ROUND_MODE_COUNT];
};

/* Measures for at most `allowance_s`, which may be infinite. If that ends it before its own budget
 * does, a later visit can go on. */
bool trial_visit(struct trial *trial, double allowance_s, struct error *err);
/* Whether a visit of `allowance_s` could add to what is known. */
bool trial_wants_more(const struct trial *trial, double allowance_s);

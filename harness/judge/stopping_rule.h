/* Decides which round to run next, and when the answer is known. */
#pragma once

#include "harness/judge/gate.h"

/* One benchmark's measuring so far. */
struct stopping_rule {
    const struct judge_rules *rules;
    const struct benchmark *base; /* NULL: each head stands alone */
    const struct benchmark *heads[MOST_SIDES];
    size_t head_count;
    bool tandem;
    size_t fixed_runs;   /* 0: adaptive */
    size_t least_rounds; /* of the leading kind, time permitting */
    size_t rounds[ROUND_MODE_COUNT];
    enum round_mode last_mode;
    double round_s; /* how long the next round will probably take */
    double spent_s;
    double layouts_s; /* for linking and probing, which the user waits for too */
    double budget_s;  /* gives way to a floor on rounds */
    double limit_s;   /* gives way to one round of each kind, and to settling a large change */
    double shared_budget_s; /* what its budget is a part of, or 0 */
};

struct next_round {
    bool stop;
    enum benchmark_stop why;
    enum round_mode mode;
    bool overruns; /* the time is up, but a suspected change needs this round */
};

struct next_round stopping_rule_next(const struct stopping_rule *stopping);
/* What made it stop for that reason. */
enum limit stopping_rule_limit(const struct stopping_rule *stopping, enum benchmark_stop why);
/* The rounds, of both kinds together, after which it stops whatever the answer. */
size_t stopping_rule_most_rounds(const struct stopping_rule *stopping);

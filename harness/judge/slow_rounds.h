/* A large change in a slow command, from fewer tandem rounds than can show their own spread. */
#pragma once

#include "harness/judge/gate.h"

/* Of CPU time, on each side. */
enum { SLOW_RUN_S = 5 };

/* Gives intervals to an effect on `metric` that has none, if they leave out zero. They rest on the
 * spread that long tandem rounds are known to have, so the other evidence must agree. */
void slow_rounds_bound(const struct benchmark *base, const struct benchmark *head,
                       const struct metric *metric, double sure_alpha, struct effect *effect);

/* Round by round. Either may be NULL, and then the count is 0. */
struct summary judge_log_ratios(const struct metric *over, const struct metric *under);

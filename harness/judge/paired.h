/* Judges two sides that were measured together, round by round. */
#pragma once

#include "harness/judge/gate.h"

/* Adds a comparison for each metric of the head. `base` may be NULL, or may have failed. */
void judge_paired(const struct judge_rules *rules, const struct benchmark *base,
                  const struct benchmark *head, struct comparisons *comparisons);
/* The same for the gated metrics alone, which is all that deciding when to stop needs. */
void judge_paired_gates(const struct judge_rules *rules, const struct benchmark *base,
                        const struct benchmark *head, struct comparisons *comparisons);
/* The size of one metric's change, with a plain 95% interval: no allowance is made for repeated
 * looks, or for other metrics. Adds nothing if the head lacks the metric. */
void judge_paired_size(const struct benchmark *base, const struct benchmark *head,
                       const char *metric, struct comparisons *comparisons);

/* The change from any side of a sitting to any other. Both must have samples of `metric`. */
struct effect judge_paired_any(const struct benchmark *one, const struct benchmark *other,
                               const struct metric *metric, double sure_alpha);

/* The threads that were running or waiting to run, on average over the solo runs. */
double judge_parallelism(const struct benchmark *benchmark);
#define MOST_SERIAL_PARALLELISM 1.2

/* Judges one sitting against earlier ones, whose noise it did not share. */
#pragma once

#include "harness/judge/gate.h"

enum { HISTORY_WINDOW = 20 };

/* What the caller knows of one metric's history, beside its sittings. */
struct recent_medians {
    double medians[HISTORY_WINDOW]; /* of commits, nearest first; they stand in for the sittings' */
    size_t count;                   /* may be 0 */
    size_t since; /* how many of those, or else of the sittings, follow its last step; 0: all */
};

/* `past` holds this benchmark's earlier sittings on the same machine, nearest ancestor first.
 * Those that failed, were throttled or had another definition are passed over. `recent` is NULL, or
 * has one for each metric of `now`. Adds caveats to `now`. */
void judge_history(const struct judge_rules *rules, const struct benchmark *past, size_t past_count,
                   const struct recent_medians *recent, struct benchmark *now,
                   struct comparisons *comparisons);

/* Whether an earlier sitting can serve as a baseline. */
bool history_comparable(const struct benchmark *earlier, const struct benchmark *now);
/* Whether one benchmark's verdicts from history need a fresh comparison to be trusted. */
bool history_needs_confirming(const struct comparisons *comparisons);

/* Judges one sitting against earlier ones, whose noise it did not share. */
#pragma once

#include "harness/judge/gate.h"

enum { HISTORY_WINDOW = 20 };

/* `past` holds this benchmark's earlier sittings on the same machine, nearest ancestor first.
 * Those that failed, were throttled or had another definition are passed over. `since` may be NULL;
 * else for each of the metrics of `now`, so many of `past` come after its last known step, or 0.
 * Adds caveats to `now`. */
void judge_history(const struct judge_rules *rules, const struct benchmark *past, size_t past_count,
                   const size_t *since, struct benchmark *now, struct comparisons *comparisons);

/* Whether an earlier sitting can serve as a baseline. */
bool history_comparable(const struct benchmark *earlier, const struct benchmark *now);
/* Whether one benchmark's verdicts from history need a fresh comparison to be trusted. */
bool history_needs_confirming(const struct comparisons *comparisons);

/* Decides where on a watched branch an investigation is due. */
#pragma once

#include "harness/watch/investigate.h"

/* The commits to keep measured: the newest `depth` at `tip`, and all since the first that has been
 * checked, so that no pause leaves a hole. Loads them into the backfill. */
bool scan_load(struct backfill *backfill, const char *tip, size_t depth, struct error *err);

/* Holds each measured commit against its nearest measured ancestor: the tip at once, and any other
 * when no gap is left between the two. A commit is done once, unless that ancestor changes. */
bool scan_commits(const struct investigation *investigation, struct error *err);
/* Looks into the steps and the creep that only the history as a whole shows. */
bool scan_history(const struct investigation *investigation, struct error *err);

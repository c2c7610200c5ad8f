/* Looks into one range of a watched branch: whether anything changed in it, and which commit did
 * that. What it finds is announced first and noted afterwards, so a crash loses nothing. */
#pragma once

#include "core/history/watcher.h"
#include "harness/profile/explain.h"
#include "harness/report/notify/notice.h"
#include "harness/watch/backfill.h"

struct investigation {
    struct backfill *backfill; /* its commits are the branch */
    bool improvements;         /* are traced too */
    /* Measures and stores the commit. False only if the whole investigation should stop. */
    bool (*measure)(void *context, size_t position, struct error *err);
    /* It must bear being repeated. */
    bool (*announce)(void *context, struct notice notice, struct error *err);
    void *context;
    const struct explain_request *explain; /* of each step that is traced */
};

/* The commits after `base`, up to `head`, by their positions. */
struct commit_range {
    size_t base;
    size_t head;
};

/* Confirms, bisects and announces each step of the `suspected` benchmarks. *end is how the last
 * search ended, and inconclusive if there was none. */
bool investigation_trace(const struct investigation *investigation, struct commit_range range,
                         const bool *suspected, enum bisect_end *end, struct error *err);
/* Announces and notes the comparisons of `result` that have changed or failed, and drops the rest.
 * `outcome` says how narrowly the range holds their cause. */
bool investigation_report(const struct investigation *investigation, struct result *result,
                          struct commit_range range, enum bisect_end outcome, struct error *err);

bool investigation_seeks(const struct investigation *investigation, enum verdict verdict);

/* Looks into one stretch of a watched branch: whether anything changed in it, and which commit did
 * that. What it finds is announced first and noted afterwards, so a crash loses nothing. */
#pragma once

#include "core/history/watcher.h"
#include "harness/report/notify/notice.h"
#include "harness/watch/backfill.h"

struct inquest {
    struct backfill *backfill; /* its commits are the branch */
    bool improvements;         /* are traced too */
    /* Measures and stores the commit. False only if the whole inquest should stop. */
    bool (*measure)(void *context, size_t position, struct error *err);
    /* It must bear being repeated. */
    bool (*announce)(void *context, struct notice notice, struct error *err);
    void *context;
};

/* The commits after `base`, up to `head`, by their positions. */
struct stretch {
    size_t base;
    size_t head;
};

/* Confirms, bisects and announces each step of the `suspected` benchmarks. *end is how the last
 * search ended, and inconclusive if there was none. */
bool inquest_trace(const struct inquest *inquest, struct stretch stretch, const bool *suspected,
                   enum bisect_end *end, struct error *err);
/* Announces and notes the comparisons of `result` that have changed or failed, and drops the rest.
 * `outcome` says how narrowly the stretch holds their cause. */
bool inquest_report(const struct inquest *inquest, struct result *result, struct stretch stretch,
                    enum bisect_end outcome, struct error *err);

bool inquest_seeks(const struct inquest *inquest, enum verdict verdict);

/* Which of a result's steps a webhook has not heard of yet. */
#pragma once

#include "core/verdict/announcement.h"
#include "core/verdict/result.h"

/* Where in history a result was measured. Both lists are sorted, and include the commit itself. */
struct history_position {
    const char *commit;
    bool dirty;
    const char *machine; /* only its comparisons are looked at, */
    const char *side;    /* and only this head's, unless it is NULL */
    struct string_list behind_head;
    struct string_list behind_base; /* empty if there is no base commit */
    bool traced;                    /* the step is known to have come in at `commit` */
};

void history_position_release(struct history_position *position);

/* What a comparison has to announce: "failed", "regression" and, if any change is wanted,
 * "accepted" or "improvement"; else NULL. */
const char *dedup_news(const struct comparison *comparison, bool any_change);

const char *dedup_machine(const struct result *result, const struct comparison *comparison);

/* Adds to `told` the news that it lacks, and marks what the result shows to be undone. Gives the
 * number added. */
size_t dedup_update(struct announcements *told, const struct result *result, bool any_change,
                    const struct history_position *position);

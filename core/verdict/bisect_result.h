/* What a search for the commit behind a change found, and how. */
#pragma once

#include "core/verdict/result.h"

enum bisect_end {
    /* There is a real difference: */
    BISECT_CULPRIT,   /* one commit made it, as a comparison with its parent confirmed */
    BISECT_HIDDEN,    /* one of a few did, and all but the last of them cannot be measured */
    BISECT_SPREAD,    /* no one commit made enough of it to matter */
    BISECT_UNDECIDED, /* the measurements did not narrow it down to one commit */
    /* There is not: */
    BISECT_NO_DIFFERENCE,
    BISECT_INCONCLUSIVE,
    BISECT_FAILED, /* the two ends could not be compared */
    BISECT_END_COUNT
};
extern const char *const bisect_end_names[BISECT_END_COUNT];

/* One comparison of two commits. A number that is not known is NaN. */
struct bisect_comparison {
    char *base;
    char *head;
    char *subject; /* the head's */
    bool confirming;
    char *skipped; /* the side that could not be measured, or NULL */
    char *failure; /* why not; or, if neither was skipped, how the head failed */
    double change;
    double delta;
    double low;
    double high;
    size_t rounds;
};

struct bisect_result {
    enum bisect_end end;
    char *failure;                     /* for BISECT_FAILED */
    size_t commits;                    /* after the good one, up to the bad one */
    struct result ends;                /* the good commit against the bad one */
    const struct comparison *followed; /* one of those of `ends`, or NULL */
    struct bisect_comparison *probes;
    size_t probe_count;

    /* Where there is a real difference, it came in after one commit and with one of some others. */
    char *after;
    struct string_list suspects; /* oldest first */
    char *subject;               /* of the last of them */
    char *merge;                 /* that brought the culprit in from another branch, or NULL */
    struct result confirmation;  /* `after` against the last suspect, for the first two ends */
    double rest;                 /* what the other commits surely change too; else 0 */
};

bool bisect_is_real(const struct bisect_result *bisected);
/* The last suspect, or NULL. */
const char *bisect_last_suspect(const struct bisect_result *bisected);
void bisect_result_release(struct bisect_result *bisected);

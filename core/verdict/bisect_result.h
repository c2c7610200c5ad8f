/* What a search for the commit behind a change found, and how. */
#pragma once

#include "core/verdict/result.h"

enum trail_end {
    /* There is a real difference: */
    TRAIL_CULPRIT,   /* one commit made it, as a comparison with its parent confirmed */
    TRAIL_HIDDEN,    /* one of a few did, and all but the last of them cannot be measured */
    TRAIL_SPREAD,    /* no one commit made enough of it to matter */
    TRAIL_UNDECIDED, /* the measurements did not narrow it down to one commit */
    /* There is not: */
    TRAIL_NO_DIFFERENCE,
    TRAIL_INCONCLUSIVE,
    TRAIL_FAILED, /* the two ends could not be compared */
    TRAIL_END_COUNT
};
extern const char *const trail_end_names[TRAIL_END_COUNT];

/* One comparison of two commits. A number that is not known is NaN. */
struct trail_probe {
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

struct trail {
    enum trail_end end;
    char *failure;                     /* for TRAIL_FAILED */
    size_t commits;                    /* after the good one, up to the bad one */
    struct result ends;                /* the good commit against the bad one */
    const struct comparison *followed; /* one of those of `ends`, or NULL */
    struct trail_probe *probes;
    size_t probe_count;

    /* Where there is a real difference, it came in after one commit and with one of some others. */
    char *after;
    struct string_list suspects; /* oldest first */
    char *subject;               /* of the last of them */
    char *merge;                 /* that brought the culprit in from another branch, or NULL */
    struct result confirmation;  /* `after` against the last suspect, for the first two ends */
    double rest;                 /* what the other commits surely change too; else 0 */
};

bool trail_is_real(const struct trail *trail);
/* The last suspect, or NULL. */
const char *trail_last_suspect(const struct trail *trail);
void trail_release(struct trail *trail);

/* A lasting change in one series of the history. */
#pragma once

#include "core/verdict/result.h"

enum step_kind {
    STEP_SUDDEN,
    STEP_CREEP, /* a drift, or steps within the threshold, that add up past it */
    STEP_KIND_COUNT
};
extern const char *const step_kind_names[STEP_KIND_COUNT];

/* It owns its strings, so it outlives its series. A number that is not known is NaN. */
struct step {
    char *suite;
    char *machine;
    char *benchmark;
    char *metric;
    char *unit;

    enum step_kind kind;
    /* The likeliest first measured commit after it. Of creep: where it passed the threshold. */
    char *commit;
    char *subject; /* NULL if not known */
    /* The cause is among the `suspects` commits of good..bad. Both ends were measured. */
    char *good;
    char *bad;
    size_t suspects;
    /* The places of `commit`, `good` and `bad` among the series' points. */
    size_t point;
    size_t good_point;
    size_t bad_point;

    double before; /* typical values */
    double after;
    double change; /* `delta` as a share of the size of `before`; NaN where that is 0 */
    double delta;
    double low; /* the 95% interval of the change */
    double high;
    size_t points_before; /* that those rest on */
    size_t points_after;

    enum verdict verdict; /* regression or improvement, whatever the threshold */
    double threshold;
    bool gated;           /* its metric is */
    bool matters;         /* it is past the threshold */
    bool provisional;     /* too fresh for history alone to be sure, and not confirmed */
    bool confirmed;       /* a stored comparison of the two sides showed it too */
    bool refuted;         /* one showed no change, so the machine moved and not the code */
    bool is_layout;       /* it is refuted, because only the binaries as built differ so */
    char *accepted;       /* why it is intended, or NULL */
    char *accepted_at;    /* the commit that the acceptance or trailer is of */
    struct causes causes; /* if a stored comparison across it was explained */
};

/* Whether someone should hear of it: gated, past the threshold, and neither provisional, refuted
 * nor accepted. Improvements count. */
bool step_alerts(const struct step *step);
void step_accept(struct step *step, const char *reason, const char *commit);
void step_release(struct step *step);

struct steps {
    struct step *items;
    size_t count;
    struct string_list metrics; /* of each series that was looked at */
    size_t searched;            /* the series that were looked at */
    size_t too_short;           /* those of them with too few commits to rule one out */
    size_t commits_left_out;    /* measured, but on another branch */
};

/* Regressions that alert come first, the largest at the top; accepted and slight steps last. */
void steps_sort_worst_first(struct steps *steps);
void steps_release(struct steps *steps);

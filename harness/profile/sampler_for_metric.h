/* What to sample, so that a profile is of the same thing as the metric that changed. */
#pragma once

#include "core/verdict/result.h"
#include "harness/measure/runner.h"

struct changed_metric {
    const struct metric *metric;         /* the head's */
    const struct comparison *comparison; /* of that metric */
    const struct comparison *cpu_time;   /* the same benchmark's (or its service's), or NULL */
    const struct benchmark *benchmark;   /* the head's record */
};

/* What the flags ask for. */
struct sampler_wish {
    struct sampling sampling; /* without flags, the best sampler of the CPU */
    bool named;               /* by --sampler */
    char *error;              /* why `sampling` has no kind, or NULL */
};

struct sampler_choice {
    struct sampling sampling; /* its event is borrowed from the table, the wish or the metric */
    char *fallback;           /* why it is not the best there is, or NULL */
    char *refusal;            /* why there is no sampler, or NULL */
    bool is_partial;          /* the change may be in a part of the metric that it does not see */
    bool follows_partial;
};

struct sampler_choice sampler_for_metric(const struct sampler_wish *wish,
                                         const struct changed_metric *changed);
/* The next best, once a partial choice has fallen short in that way. */
struct sampler_choice sampler_after_partial(const struct sampler_wish *wish,
                                            const struct changed_metric *changed,
                                            const char *shortfall);
/* Whether one explanation serves both. */
bool sampler_choices_equal(const struct sampler_choice *a, const struct sampler_choice *b);
void sampler_choice_release(struct sampler_choice *choice);

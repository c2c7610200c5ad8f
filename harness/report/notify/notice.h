/* What a webhook is told, and how that reads in any chat service. */
#pragma once

#include "core/base/text.h"
#include "core/verdict/result.h"

struct notice {
    const struct result *result;
    const char *timestamp;
    const char *link;    /* to the CI job, or NULL */
    const char *project; /* what a suite with no name is called, or NULL */
    bool is_test;        /* the result is empty */
    /* For a step that was traced; else NULL. */
    const char *commit;
    const char *subject;
    const char *after; /* the last commit without it, unless `commit` alone is to blame */
};

enum span_style {
    SPAN_PLAIN,
    SPAN_STRONG,
    SPAN_QUOTED, /* users' text, and nothing else is: clipped, valid UTF-8, on one line */
    SPAN_BREAK,  /* starts a line; has no text */
};

struct passage {
    struct span {
        enum span_style style;
        char *text;
    } * spans;
    size_t count;
};

enum mood { MOOD_BAD, MOOD_DOUBTFUL, MOOD_GOOD, MOOD_NEUTRAL };

enum { NOTICE_MOST_ROWS = 15 };

struct notice_layout {
    enum mood mood;
    struct text title; /* holds no text of the user's */
    struct passage origin;
    struct passage rows[NOTICE_MOST_ROWS]; /* worst first */
    size_t row_count;
    size_t left_out;
    const char *link;
};

/* `layout` starts zeroed. */
void notice_lay_out(const struct notice *notice, struct notice_layout *layout);
void notice_layout_release(struct notice_layout *layout);

/* The body of a `json` webhook. */
void notice_write_json(const struct notice *notice, struct text *body);

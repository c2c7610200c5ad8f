/* How a `watch` is doing, and the steps that it has traced. */
#pragma once

#include "core/verdict/bisect_result.h"

/* One benchmark's step. */
struct sighted_step {
    char *benchmark;
    char *metric;
    enum verdict verdict; /* unchanged: history showed it, but measuring again did not */
    char *after;          /* it came in after this commit, */
    char *commit;         /* and by this one */
    char *subject;
    enum trail_end outcome;
    double change;  /* may be NaN */
    char *accepted; /* why it is intended, or NULL */
};

struct sighted_steps {
    struct sighted_step *items;
    size_t count;
};

void sighted_steps_release(struct sighted_steps *steps);

/* A string is NULL until there has been such a thing. */
struct watcher {
    char *id;
    char *suite;
    char *machine;
    char *source;
    char *tip;
    size_t backlog; /* commits */
    size_t broken;
    char *succeeded; /* when a pass last ended with no error */
    char *measured;  /* the commit that was stored last */
    char *error;
    char *erred;
    bool failing; /* no pass has succeeded since */
    /* For showing: */
    bool running;
    bool disk_full;
    size_t unsent; /* messages */
    struct sighted_steps steps;
};

void watcher_release(struct watcher *watcher);

struct watchers {
    struct watcher *items;
    size_t count;
};

void watchers_release(struct watchers *watchers);

/* How a `watch` is doing, and the steps that it has traced. */
#pragma once

#include "core/verdict/bisect_result.h"

/* One benchmark's step. */
struct watch_finding {
    char *benchmark;
    char *metric;
    enum verdict verdict; /* unchanged: history showed it, but measuring again did not */
    char *after;          /* it came in after this commit, */
    char *commit;         /* and by this one */
    char *subject;
    enum bisect_end outcome;
    double change;  /* may be NaN */
    char *accepted; /* why it is intended, or NULL */
};

struct watch_findings {
    struct watch_finding *items;
    size_t count;
};

void watch_findings_release(struct watch_findings *steps);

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
    struct watch_findings steps;
};

void watcher_release(struct watcher *watcher);

struct watchers {
    struct watcher *items;
    size_t count;
};

void watchers_release(struct watchers *watchers);

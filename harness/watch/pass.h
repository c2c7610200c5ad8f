/* The work of `watch`, one pass at a time. No error ends it: each is noted, and tried again. */
#pragma once

#include "adapters/git/upstream.h"
#include "harness/notify/dispatch.h"
#include "harness/watch/investigate.h"

struct watch {
    /* The caller's: */
    struct backfill backfill; /* not yet loaded */
    struct notifier *notifier;
    const struct explain_request *explain;
    struct upstream upstream;
    struct watcher state;
    size_t depth;
    double interval_s;
    bool once;
    bool (*print)(const struct text *line, struct error *err); /* of each step; may be NULL */
    char *report_path;
    char *publish_folder;       /* or NULL */
    const char *publish_branch; /* or NULL */
    char *publish_workspace;
    /* Its own: */
    struct string_list set_aside; /* commits that gave an error, rather than a result */
    bool set_aside_grew;          /* in this pass */
    bool erred;                   /* in this pass */
    bool settled;                 /* nothing is to be done until the branch moves */
    bool surveyed;                /* since the last commit was stored */
    bool reported;
    bool saw_regression; /* since the start */
    bool saw_failure;
    bool saw_error;
    bool refused; /* the config cannot be measured soundly, so trying again is no use */
};

/* Fetches, measures the newest commit, traces steps, fills gaps for about one interval, and brings
 * the report and the published results up to date. True if more is waiting. */
bool watch_pass(struct watch *watch);
void watch_release(struct watch *watch);

/* The stored history as one HTML page, which needs nothing beside it. */
#pragma once

#include "core/base/observer.h"
#include "harness/config/config.h"
#include "harness/history/filter.h"

#define HTML_EXPORT_NO_LINKS "none"

/* Every field may be left zero. */
struct html_export_request {
    struct history_filter filter;
    const struct config *config; /* for its thresholds; NULL: the defaults */
    size_t commits;              /* the latest so many; 0: all */
    size_t most_points;          /* past which series are thinned; 0: the usual number */
    const char *title;           /* NULL: the suites' names */
    const char *remote;          /* whose URL leads to the commits; NULL: the usual one */
    const char *commit_url;      /* instead: see commit_url_from(), or HTML_EXPORT_NO_LINKS */
    struct observer *observer;   /* hears what was thinned or left out */
};

/* A NULL `path` is standard output. A plain file is replaced whole or not at all, so it can be
 * served meanwhile. An empty history gives a page that says so. */
bool html_export_write(struct store *store, const struct html_export_request *request,
                       const char *path, struct error *err);

/* Where a submodule comes from, and fetching one of its commits. */
#pragma once

#include "core/base/error.h"

struct submodule {
    char *name; /* NULL if .gitmodules does not list it */
    char *url;
};

/* From the commit's .gitmodules, which a sparse checkout may lack. A relative URL is relative to
 * `parent_url`. */
bool submodule_read(const char *repository, const char *commit, const char *path,
                    const char *parent_url, struct submodule *submodule, struct error *err);
void submodule_release(struct submodule *submodule);

/* The URL of the repository's origin, or else its own path. The caller frees it. */
char *git_origin_url(const char *repository);
bool git_has_commit(const char *repository, const char *commit, double limit_s);

struct submodule_fetch {
    const char *parent; /* the repository whose way to the network is taken */
    const char *into;
    const char *commit;
    double limit_s;
};

/* Moves no branch. Where the parent or `into` is shallow, it fetches no history. */
bool submodule_fetch(const struct submodule_fetch *fetch, const char *url, struct error *err);

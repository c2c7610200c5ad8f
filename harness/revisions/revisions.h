/* Builds revisions away from the user's tree, to be measured against the first. */
#pragma once

#include "harness/build/cache.h"
#include "harness/measure/sitting.h"
#include "harness/revisions/revision_config.h"

struct revision_side {
    const struct revision *revision;
    const char *name; /* as in a sitting */
};

struct revision_request {
    const struct config *config;
    const char *repository;
    struct revision_side sides[MOST_SIDES]; /* of several, the first is the base */
    size_t side_count;
    const bool *chosen; /* as in a sitting */
    bool rebuild;
    /* A head that does not build is an error, rather than a result to measure around and store. */
    bool must_build;
    /* They are some of many, and a failure will be held against its commit. So a commit that cannot
     * be checked out counts as one that does not build. */
    bool blames_commits;
    /* Where the sides are variants of one revision, the config of each. Else NULL. */
    const struct config *variants;
    const char *archives; /* as in a cache_request */
};

/* The builds stay ours until this is released. It must not be moved. */
struct built_sides {
    struct cached_build builds[MOST_SIDES];
    struct revision_config configs[MOST_SIDES];
    struct revision other_base; /* if the base is not the request's own */
    char *toolchains[MOST_SIDES];
    struct sitting sitting;
};

/* A variant is never built in the user's own tree, where an incremental build would take the
 * products of another for its own. Without a commit there is no other place. */
bool revisions_may_build_in_place(const struct config *config, struct error *err);
bool revisions_build(const struct measure_context *context, const struct revision_request *request,
                     struct built_sides *built, struct error *err);
/* Builds `commit` as another base for the heads of `built`, which `other` borrows. */
bool revisions_build_other(const struct measure_context *context,
                           const struct revision_request *request, const struct built_sides *built,
                           const char *commit, struct built_sides *other, struct error *err);
/* Makes that the base of `built`. `other` is left with the former one, only to be released. */
void built_sides_take_base(struct built_sides *built, struct built_sides *other);
void built_sides_release(struct built_sides *built);

/* For a request that `blames_commits`. It stores nothing, and leaves the total budget as it was. */
bool built_sides_try(struct measure_context *context, const struct built_sides *built,
                     struct runs *runs, struct error *err);

/* Builds two revisions away from the user's tree, and measures them against each other. */
#pragma once

#include "harness/build/cache.h"
#include "harness/measure/sitting.h"
#include "harness/revisions/revision_config.h"

struct revision_pair {
    const struct config *config;
    const char *repository;
    const struct revision *base; /* NULL: the head is measured alone */
    const struct revision *head;
    const bool *chosen; /* as in a sitting */
    bool rebuild;
    /* A head that does not build is an error, rather than a result to measure around and store. */
    bool must_build;
    /* They are two of many, and a failure will be held against its commit. So a commit that cannot
     * be checked out counts as one that does not build. */
    bool blames_commits;
};

/* Both builds stay ours until this is released. It must not be moved. */
struct built_pair {
    struct cached_build base;
    struct cached_build head;
    struct revision_config base_config;
    struct revision_config head_config;
    struct revision other_base; /* if the base is not the pair's own */
    char *toolchain;
    struct sitting sitting;
};

bool revisions_build(const struct measure_context *context, const struct revision_pair *pair,
                     struct built_pair *built, struct error *err);
/* Builds `commit` as another base for the head of `built`, which `other` borrows. */
bool revisions_build_other(const struct measure_context *context, const struct revision_pair *pair,
                           const struct built_pair *built, const char *commit,
                           struct built_pair *other, struct error *err);
/* Makes that the base of `built`. `other` is left with the former one, only to be released. */
void built_pair_take_base(struct built_pair *built, struct built_pair *other);
void built_pair_release(struct built_pair *built);

/* For a pair that `blames_commits`. It stores nothing, and leaves the total budget as it was. */
bool built_pair_try(struct measure_context *context, const struct built_pair *built,
                    struct runs *runs, struct error *err);

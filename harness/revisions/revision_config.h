/* The config by which one revision is built and run. How it is built, and its variables, are part
 * of the commit. All else, the workload above all, is the invoking checkout's for every side. */
#pragma once

#include "adapters/git/git.h"
#include "core/base/observer.h"
#include "harness/config/config.h"

struct revision_config {
    struct config config;        /* borrows from the given config, and from a committed one */
    struct config *committed;    /* the revision's own, or NULL */
    char *recipe;                /* a hash of what that says of `build` and `env` */
    const struct config *source; /* the committed config whose recipe it has; NULL: the given */
    bool edits_apply; /* uncommitted edits stand in for the recipe that all sides share */
};

/* What every side's config is made from. */
struct config_sources {
    const struct config *given;
    const char *repository;
    struct observer *observer;
};

/* With the commit's own recipe, or the given one if it has none. */
void revision_config_read(const struct config_sources *sources, const char *commit,
                          struct revision_config *own);
/* Fills in one for each revision. The last is the newest, by which the others are settled. */
void revision_configs_load(const struct config_sources *sources,
                           const struct revision *const *revisions, size_t count,
                           struct revision_config *configs);
/* One more, to be measured against `head`. */
void revision_config_load_beside(const struct config_sources *sources,
                                 const struct revision *revision,
                                 const struct revision_config *head, struct revision_config *own);
/* Whether the revision has a config, and that lacks the benchmark under any name. */
bool revision_config_lacks(const struct revision_config *config, const struct config *given,
                           const struct benchmark_config *benchmark);
void revision_config_release(struct revision_config *config);

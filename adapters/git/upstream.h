/* A branch of a remote, fetched to a private ref. The user's branches, tags, index, HEAD and files
 * stay as they are. */
#pragma once

#include "core/base/error.h"

struct upstream {
    char *remote; /* a name, a URL or a path */
    char *branch;
    char *label; /* for people, with no credentials */
};

/* Either of `remote` and `branch` may be NULL, for that which the current branch tracks. */
bool upstream_choose(struct upstream *upstream, const char *root, const char *remote,
                     const char *branch, struct error *err);
/* Follows a force push too. `key` names the private ref, which nobody else may be fetching to. */
bool upstream_fetch(const struct upstream *upstream, const char *root, const char *key,
                    struct error *err);
/* The commit that was fetched last, for the caller to free; NULL if none has been. */
char *upstream_tip(const char *root, const char *key);
void upstream_release(struct upstream *upstream);

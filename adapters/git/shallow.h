/* Fetches from origin what a CI job's checkout lacks. It moves no ref. Commits are full hashes. */
#pragma once

#include "adapters/git/remote.h"

/* `base`, and all that lies between it and `head`, back to where they meet. */
bool shallow_fetch_between(const char *root, const struct git_link *origin, const char *base,
                           const char *head, struct error *err);
/* The `depth` first parents behind `head`, or as many as there are. */
bool shallow_fetch_behind(const char *root, const struct git_link *origin, const char *head,
                          int depth, struct error *err);

/* Everything but the commit that decides what a build makes. */
#pragma once

#include "harness/config/config.h"

/* A hash of the build's steps, its environment, its inputs and the toolchain on PATH, for the
 * caller to free. Fails if an input is missing from `root`. */
char *cache_key_settings(const struct config *config, const char *root,
                         const struct string_list *inherited, struct error *err);

/* A config for other machines, which post nothing, and so have no use for a webhook's URL. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/* Adds a config that means the same as the valid one at `path`, but has no `url` under `notify`. */
bool config_copy_without_urls(const char *path, struct text *copy, struct error *err);

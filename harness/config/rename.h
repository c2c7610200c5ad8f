/* Rules that shorten the names of functions. */
#pragma once

#include "core/profile/function_name.h"
#include "harness/config/config.h"
#include "harness/config/reader.h"

read_function read_renames; /* struct renames; adds to those that there are */

/* NULL if there are no rules. It lives as long as they do. */
const struct renamer *renames_renamer(const struct renames *renames);
void renames_release(struct renames *renames);

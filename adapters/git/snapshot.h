/* A copy of the working tree as it is now, for use later and on other machines. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/* `commit` is HEAD's. The folder, and any copy of it, is a working tree of the user's repository,
 * which gets no record of that. Ignored files are left out. */
bool git_snapshot(const char *root, const char *commit, const char *folder, struct error *err);
/* Gives a file of the copy other content, without making an unchanged tree look changed. */
bool git_snapshot_substitute(const char *folder, const char *path, const struct text *content,
                             struct error *err);

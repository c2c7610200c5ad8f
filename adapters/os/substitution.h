/* Puts another file in a file's place for a while. */
#pragma once

#include "core/base/error.h"

struct substitution {
    char *path;
    char *original; /* where that is kept meanwhile; NULL while it is in its place */
};

/* Hard-links `substitute` at `path`, which is the same on every call until the release. The
 * original is kept in `folder`, which is made. All three must be on one file system. */
bool substitution_place(struct substitution *substitution, const char *path, const char *substitute,
                        const char *folder, struct error *err);
/* Puts the original back, with its inode and its times. */
void substitution_release(struct substitution *substitution);

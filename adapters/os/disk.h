/* Tells a failure for want of disk space from one of the program's own. */
#pragma once

#include "adapters/os/child.h"
#include "core/base/error.h"

#define DISK_FULL "the disk seems to be full, so this is not held against the commit"

/* Whether the file system that holds `path` has next to no room left. */
bool disk_is_full(const char *path);
/* Whether the words of `failure` say so, or `folder` or the temporary folder is on a full disk. */
bool disk_explains(const char *failure, const char *folder);
/* Whether anything at all can be written to both `folder` and the temporary folder. */
bool disk_has_room(const char *folder);
/* The one rule for builds, steps and commands: what ran out of room in `folder` is an error, and no
 * result. `failure` is NULL if the child seemed to succeed. `had_room` is from before it ran. */
bool disk_check(const struct child_outcome *outcome, const char *failure, const char *folder,
                bool had_room, struct error *err);

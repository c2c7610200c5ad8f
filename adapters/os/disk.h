/* Tells a failure for want of disk space from one of the program's own. */
#pragma once

#include <stdbool.h>

/* Whether the file system that holds `path` has next to no room left. */
bool disk_is_full(const char *path);
/* Whether the words of `failure` say so, or `folder` or the temporary folder is on a full disk. */
bool disk_explains(const char *failure, const char *folder);

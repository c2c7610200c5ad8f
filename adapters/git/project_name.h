/* What people call the project in a repository. It is for display, since clones differ on it. */
#pragma once

#include <stdbool.h>

/* The last part of the address of `origin`, or else of `root`. The caller frees it. NULL if there
 * is neither. */
char *project_name(const char *root, bool is_repository);

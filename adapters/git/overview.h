/* What `init` needs to know of a repository. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

/* Adds the files that are tracked, or new and not ignored. */
bool git_list_unignored(const char *root, struct string_list *paths, struct error *err);
/* That of `origin`; else main or master; else the current one. The caller frees it. */
char *git_guess_default_branch(const char *root);

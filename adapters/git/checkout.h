/* Puts a revision's files in a folder outside the user's tree. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"

/* With the submodules, LFS files and sparse patterns that the checkout at `root` has. The folder
 * becomes a small repository that borrows the user's objects, so that a build can ask `git
 * describe`; the user's repository gets no worktree or other record. Each step may take `limit_s`,
 * or half an hour if that is 0. */
bool git_checkout(const char *root, const char *commit, const char *folder, double limit_s,
                  struct error *err);
/* Fetches into the repository what git_checkout() would, for a caller that will have no credentials
 * then. It is an error only if the first commit cannot be had. *unreachable then tells that
 * the network or the credentials are to blame, and not the commit. `scratch` is made and removed.
 */
bool git_prefetch(const char *root, const struct string_list *commits, const char *scratch,
                  bool *unreachable, struct error *err);

/* Adds the paths that differ from HEAD: changed, deleted, or new and not ignored. */
bool git_list_changes(const char *root, struct string_list *paths, struct error *err);
/* Makes a checkout of HEAD match the working tree. */
bool git_copy_changes(const char *root, const char *folder, double limit_s, struct error *err);
/* Whether git tracks the path, or anything under it. */
bool git_tracks(const char *root, const char *path);
/* Adds every file that it tracks. */
void git_list_tracked(const char *root, struct string_list *paths);

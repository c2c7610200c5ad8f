#include "adapters/git/snapshot.h"

#include <stdint.h>

#include "adapters/git/checkout.h"
#include "adapters/git/extent.h"
#include "adapters/git/git.h"
#include "adapters/os/files.h"
#include "adapters/os/replacement.h"

/* Else a tree whose only change is a staged new file would pass for its commit. */
static bool track_added_files(const char *root, const char *commit, const char *folder,
                              struct error *err)
{
    AUTO(text) listing = {0};
    AUTO_FREE char *list = path_join(folder, ".git/added");
    return git_run(root, &listing, err, "diff-index", "--name-only", "-z", "--diff-filter=A",
                   commit, "--", NULL) &&
           file_write(list, &listing, err) &&
           git_run_with(folder, list, GIT_USUAL_LIMIT_S, NULL, err, "update-index", "--add",
                        "--replace", "--info-only", "-z", "--stdin", NULL) &&
           tree_remove(list, err);
}

/* They are each working tree's own. */
static bool copy_sparse_patterns(const char *root, const char *folder, struct error *err)
{
    AUTO_FREE char *sparse = git_ask(root, NULL, "config", "--bool", "core.sparseCheckout", NULL);
    if (!string_equal(sparse, "true"))
        return true;
    AUTO_FREE char *from = git_path(root, SPARSE_PATTERNS, err);
    AUTO_FREE char *info = path_join(folder, ".git/info");
    AUTO_FREE char *to = path_join(folder, ".git/" SPARSE_PATTERNS);
    AUTO(text) patterns = {0};
    return from && (!file_exists(from) ||
                    (file_read(from, SIZE_MAX, &patterns, err) && folder_make(info, err) &&
                     file_write(to, &patterns, err) &&
                     git_run(folder, NULL, err, "config", "--file", ".git/config.worktree",
                             "core.sparseCheckout", "true", NULL)));
}

/* As in a linked worktree, so that LFS files, promisor remotes and info/exclude are the user's. */
static bool share_repository(const char *root, const char *folder, struct error *err)
{
    AUTO_FREE char *answer = git_ask(root, err, "rev-parse", "--git-common-dir", NULL);
    if (!answer)
        return false;
    AUTO_FREE char *common = path_join(root, answer);
    AUTO_FREE char *reftable = path_join(common, "reftable");
    if (folder_exists(reftable))
        return true; /* its HEAD could not be a plain file; borrowed objects must do */
    AUTO_FREE char *link = path_join(folder, ".git/commondir");
    AUTO(text) line = {0};
    text_printf(&line, "%s\n", common);
    return file_write(link, &line, err);
}

bool git_snapshot(const char *root, const char *commit, const char *folder, struct error *err)
{
    return git_checkout(root, commit, folder, 0, err) && git_copy_changes(root, folder, 0, err) &&
           track_added_files(root, commit, folder, err) &&
           copy_sparse_patterns(root, folder, err) && share_repository(root, folder, err);
}

bool git_snapshot_substitute(const char *folder, const char *path, const struct text *content,
                             struct error *err)
{
    AUTO(string_list) changed = {0};
    if (!git_list_changes(folder, &changed, err))
        return false;
    bool hide = git_tracks(folder, path) && !string_list_find_sorted(&changed, path);
    AUTO_FREE char *file = path_join(folder, path);
    return (!hide ||
            git_run(folder, NULL, err, "update-index", "--assume-unchanged", "--", path, NULL)) &&
           file_replace(file, content, err);
}

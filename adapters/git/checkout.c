#include "adapters/git/checkout.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/git/git.h"
#include "adapters/os/copy.h"
#include "adapters/os/files.h"

/* A limit that suits a quick build must leave time to write the files. */
enum { LEAST_LIMIT_S = 10, USUAL_LIMIT_S = 1800 };

static bool write_git_file(const char *folder, const char *name, const char *content,
                           struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s/.git/%s", folder, name);
    AUTO_FREE char *parent = path_parent(path);
    AUTO(text) bytes = {0};
    text_append(&bytes, content);
    return folder_make(parent, err) && file_write(path, &bytes, err);
}

static bool borrow_objects(const char *objects, const char *commit, const char *folder,
                           struct error *err)
{
    const char *hash = strlen(commit) > 40 ? "GIT_DEFAULT_HASH=sha256" : "GIT_DEFAULT_HASH=sha1";
    return folder_make(folder, err) &&
           git_run(folder, NULL, err, hash, "GIT_DEFAULT_REF_FORMAT=files", "init", "--quiet",
                   "--template=", NULL) &&
           write_git_file(folder, "objects/info/alternates", objects, err) &&
           write_git_file(folder, "HEAD", commit, err);
}

static bool make_borrowing_repository(const char *root, const char *commit, const char *folder,
                                      struct error *err)
{
    AUTO_FREE char *objects = git_path(root, "objects", err);
    AUTO_FREE char *shallow_path = objects ? git_path(root, "shallow", err) : NULL;
    AUTO(text) tags = {0};
    AUTO(text) shallow = {0};
    return shallow_path && borrow_objects(objects, commit, folder, err) &&
           git_run(root, &tags, err, "for-each-ref", "--format=%(objectname) %(refname)",
                   "refs/tags", NULL) &&
           write_git_file(folder, "packed-refs", text_string(&tags), err) &&
           (!file_exists(shallow_path) ||
            (file_read(shallow_path, SIZE_MAX, &shallow, err) &&
             write_git_file(folder, "shallow", text_string(&shallow), err)));
}

/* Run from the user's repository, whose filters (LFS) and promisor remotes then apply. */
static bool write_files(const char *root, const char *commit, const char *folder, double limit_s,
                        struct error *err)
{
    AUTO_FREE char *index = alloc_format("GIT_INDEX_FILE=%s/.git/index", folder);
    AUTO_FREE char *work_tree = alloc_format("--work-tree=%s", folder);
    return git_run_with(root, NULL, limit_s, NULL, err, index, work_tree, "-c",
                        "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c",
                        "core.fsmonitor=false", "read-tree", "--reset", "-u",
                        "--no-recurse-submodules", commit, NULL);
}

static bool has_commit(const char *repository, const char *commit, double limit_s)
{
    struct error ignored;
    return git_run_with(repository, NULL, limit_s, NULL, &ignored, "cat-file", "-e", commit, NULL);
}

static bool clone_submodule(const char *root, const char *folder, const char *path, double limit_s,
                            struct error *err)
{
    /* A relative URL in .gitmodules is relative to the superproject's own. */
    AUTO_FREE char *url =
        git_ask(root, err, "config", "--default", root, "remote.origin.url", NULL);
    if (!url)
        return false;
    AUTO_FREE char *origin = alloc_format("remote.origin.url=%s", url);
    if (git_run_with(folder, NULL, limit_s, NULL, err, "GIT_LITERAL_PATHSPECS=1", "-c", origin,
                     "submodule", "update", "--quiet", "--init", "--recursive", "--", path, NULL))
        return true;
    return error_prefix(err, "cannot get the submodule %s; fetch it in your own checkout first",
                        path);
}

/* *name stays NULL if .gitmodules does not list the path. */
static bool find_submodule_name(const char *folder, const char *path, char **name,
                                struct error *err)
{
    AUTO_FREE char *file = path_join(folder, ".gitmodules");
    AUTO(string_list) settings = {0};
    if (file_exists(file) &&
        !git_list(folder, '\0', &settings, err, "config", "--file", file, "--null", "--list", NULL))
        return false;
    static const char prefix[] = "submodule.";
    AUTO_FREE char *suffix = alloc_format(".path\n%s", path);
    FOR_EACH (setting, settings.items, settings.count) {
        const char *rest = string_starts_with(*setting, prefix) ? *setting + strlen(prefix) : "";
        if (string_ends_with(rest, suffix))
            alloc_replace(name, alloc_substring(rest, strlen(rest) - strlen(suffix)));
    }
    return true;
}

static bool populate(const char *root, const char *commit, const char *folder, double limit_s,
                     struct error *err);

/* Git keeps the objects of a submodule that has since been moved or removed. */
static bool checkout_former_submodule(const char *root, const char *name, const char *commit,
                                      const char *target, double limit_s)
{
    struct error ignored;
    AUTO_FREE char *kept = alloc_format("modules/%s/objects", name);
    AUTO_FREE char *objects = git_path(root, kept, &ignored);
    if (!objects || !folder_exists(objects))
        return false;
    if (borrow_objects(objects, commit, target, &ignored) &&
        populate(target, commit, target, limit_s, &ignored))
        return true;
    tree_remove(target, &ignored);
    return false;
}

static bool checkout_submodule(const char *root, const char *commit, const char *folder,
                               const char *path, double limit_s, struct error *err)
{
    AUTO_FREE char *target = path_join(folder, path);
    AUTO_FREE char *source = path_join(root, path);
    AUTO_FREE char *marker = path_join(source, ".git");
    if (file_exists(marker) && has_commit(source, commit, limit_s))
        return git_checkout(source, commit, target, limit_s, err);
    AUTO_FREE char *name = NULL;
    if (!find_submodule_name(folder, path, &name, err))
        return false;
    /* Pass over a nested repository that was added by accident. */
    return !name || checkout_former_submodule(root, name, commit, target, limit_s) ||
           clone_submodule(root, folder, path, limit_s, err);
}

static bool populate(const char *root, const char *commit, const char *folder, double limit_s,
                     struct error *err)
{
    AUTO(text) listing = {0};
    if (!write_files(root, commit, folder, limit_s, err) ||
        !git_run_with(root, NULL, limit_s, &listing, err, "ls-tree", "-r", "-z", "--full-tree",
                      commit, NULL))
        return false;
    AUTO(string_list) entries = {0};
    string_list_split(&entries, listing.data, listing.length, '\0');
    static const char gitlink[] = "160000 commit ";
    FOR_EACH (entry, entries.items, entries.count) {
        if (!string_starts_with(*entry, gitlink))
            continue;
        const char *hash = *entry + strlen(gitlink);
        AUTO_FREE char *pinned = alloc_substring(hash, strcspn(hash, "\t"));
        if (!checkout_submodule(root, pinned, folder, hash + strlen(pinned) + 1, limit_s, err))
            return false;
    }
    return true;
}

bool git_checkout(const char *root, const char *commit, const char *folder, double limit_s,
                  struct error *err)
{
    return make_borrowing_repository(root, commit, folder, err) &&
           populate(root, commit, folder,
                    limit_s > 0 ? fmax(limit_s, LEAST_LIMIT_S) : USUAL_LIMIT_S, err);
}

bool git_list_changes(const char *root, struct string_list *paths, struct error *err)
{
    AUTO(string_list) entries = {0};
    if (!git_list(root, '\0', &entries, err, "status", "--porcelain", "-z", "--no-renames",
                  "--untracked-files=all", "--ignore-submodules=none", NULL))
        return false;
    FOR_EACH (entry, entries.items, entries.count)
        string_list_add(paths, *entry + strlen("XY "));
    string_list_sort_unique(paths);
    return true;
}

static bool copy_nested_repository(const char *source, const char *target, double limit_s,
                                   struct error *err)
{
    AUTO(revision) head = {0};
    return git_working_tree(source, &head, err) &&
           (!head.commit || git_checkout(source, head.commit, target, limit_s, err)) &&
           git_copy_changes(source, target, limit_s, err);
}

bool git_copy_changes(const char *root, const char *folder, double limit_s, struct error *err)
{
    AUTO(string_list) paths = {0};
    AUTO(string_list) files = {0};
    if (!git_list_changes(root, &paths, err))
        return false;
    FOR_EACH (path, paths.items, paths.count) {
        AUTO_FREE char *source = path_join(root, *path);
        AUTO_FREE char *target = path_join(folder, *path);
        AUTO_FREE char *marker = path_join(source, ".git");
        bool nested = !path_is_link(source) && file_exists(marker);
        if (!tree_remove_inside(folder, *path, err) ||
            (nested && !copy_nested_repository(source, target, limit_s, err)))
            return false;
        if (!nested && file_exists(source) && (path_is_link(source) || !folder_exists(source)))
            string_list_add(&files, *path);
    }
    return tree_copy(root, &files, folder, false, err);
}

bool git_tracks(const char *root, const char *path)
{
    struct error untracked;
    return git_run(root, NULL, &untracked, "GIT_LITERAL_PATHSPECS=1", "ls-files", "--error-unmatch",
                   "--", path, NULL);
}

void git_list_tracked(const char *root, struct string_list *paths)
{
    struct error untracked;
    git_list(root, '\0', paths, &untracked, "ls-files", "-z", NULL);
}

#include "adapters/git/checkout.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/git/extent.h"
#include "adapters/git/git.h"
#include "adapters/git/remote.h"
#include "adapters/git/submodule.h"
#include "adapters/os/copy.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"

/* A limit that suits a quick build must leave time to write the files. */
enum { LEAST_LIMIT_S = 10, USUAL_LIMIT_S = 1800 };

#define NO_LFS "filter.lfs.process=", "filter.lfs.required=false"

/* One commit, of the project or of a submodule, on its way into a folder. */
struct checkout {
    const char *model;      /* the user's checkout, whose extent it gets; NULL if there is none */
    const char *repository; /* that has the commit; it may be the folder itself */
    const char *url;        /* NULL: that of the repository's origin */
    const char *commit;
    const char *folder;
    double limit_s;
    bool prefetching;  /* what is fetched is kept for the checkouts that follow */
    bool *unreachable; /* may be NULL */
};

/* The server answered, and the commit names something that it does not have. */
static bool remote_lacks(const struct error *err)
{
    return strstr(err->message, "not our ref") || strstr(err->message, "unadvertised object") ||
           strstr(err->message, "Object does not exist");
}

/* After a failed fetch of what the revision cannot do without. Returns false. */
static bool note_failed_fetch(const struct checkout *checkout, const struct error *err)
{
    if (checkout->unreachable && !remote_lacks(err))
        *checkout->unreachable = true;
    return false;
}

static bool write_git_file(const char *folder, const char *name, const char *content,
                           struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s/.git/%s", folder, name);
    AUTO_FREE char *parent = path_parent(path);
    AUTO(text) bytes = {0};
    text_append(&bytes, content);
    return folder_make(parent, err) && file_write(path, &bytes, err);
}

static bool make_repository(const char *commit, const char *folder, struct error *err)
{
    const char *hash = strlen(commit) > 40 ? "GIT_DEFAULT_HASH=sha256" : "GIT_DEFAULT_HASH=sha1";
    return folder_make(folder, err) &&
           git_run(folder, NULL, err, hash, "GIT_DEFAULT_REF_FORMAT=files", "init", "--quiet",
                   "--template=", NULL);
}

static bool set_origin(const char *folder, const char *url, struct error *err)
{
    AUTO_FREE char *shown = url_without_credentials(url);
    return git_run(folder, NULL, err, "config", "--", "remote.origin.url", shown, NULL);
}

static bool borrow_objects(const char *objects, const char *commit, const char *folder,
                           struct error *err)
{
    return make_repository(commit, folder, err) &&
           write_git_file(folder, "objects/info/alternates", objects, err);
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

/* Writes the files that the folder lacks. It is run from the repository, whose filters, sparse
 * patterns and promisor remotes then apply. The last two are settings for the LFS filter. */
static bool write_files(const struct checkout *checkout, const char *process, const char *required,
                        struct error *err)
{
    AUTO_FREE char *index = alloc_format("GIT_INDEX_FILE=%s/.git/index", checkout->folder);
    AUTO_FREE char *work_tree = alloc_format("--work-tree=%s", checkout->folder);
    return git_run_with(
        checkout->repository, NULL, checkout->limit_s, NULL, err, index, "GIT_LFS_SKIP_SMUDGE=0",
        "GIT_LFS_SKIP_DOWNLOAD_ERRORS=0", work_tree, "-c", process, "-c", required, "-c",
        "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "-c", "lfs.skipdownloaderrors=false", "-c",
        "index.sparse=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false",
        "read-tree", "--reset", "-u", "--no-recurse-submodules", checkout->commit, NULL);
}

/* The user's settings do not tell what the checkout has: a CI runner skips the filter, and pulls
 * the files afterwards or not at all. */
static bool fill_lfs_files(const struct checkout *checkout, const struct extent *model,
                           struct error *err)
{
    AUTO(extent) own = {0};
    if (!extent_read(checkout->folder, &own, err))
        return false;
    size_t wanted = 0;
    FOR_EACH (path, own.lfs_pointers.items, own.lfs_pointers.count) {
        if (!extent_wants_lfs_file(model, *path))
            continue;
        if (!tree_remove_inside(checkout->folder, *path, err))
            return false;
        wanted++;
    }
    AUTO_FREE char *program = path_find_program("git-lfs", getenv("PATH"), NULL);
    if (wanted && !program && model->lfs_files.count)
        return error_refuse(err, "your checkout has the content of LFS files, so every revision "
                                 "needs its own; install git-lfs");
    if (!wanted || (program ? write_files(checkout, "filter.lfs.process=git-lfs filter-process",
                                          "filter.lfs.required=true", err)
                            : write_files(checkout, NO_LFS, err)))
        return true;
    error_prefix(err, "cannot get the LFS files");
    return model->lfs_files.count && note_failed_fetch(checkout, err);
}

static bool populate(const struct checkout *checkout, struct error *err);

static bool check_out_from(struct checkout checkout, const char *repository, struct error *err)
{
    checkout.repository = repository;
    return (string_equal(repository, checkout.folder) ||
            make_borrowing_repository(repository, checkout.commit, checkout.folder, err)) &&
           populate(&checkout, err);
}

/* Git keeps the objects of a submodule that has since been moved or removed. */
static bool borrow_former_submodule(const char *parent, const char *name,
                                    const struct checkout *inner)
{
    struct error ignored;
    AUTO_FREE char *kept = alloc_format("modules/%s/objects", name);
    AUTO_FREE char *objects = git_path(parent, kept, &ignored);
    if (!objects || !folder_exists(objects))
        return false;
    if (borrow_objects(objects, inner->commit, inner->folder, &ignored) &&
        git_has_commit(inner->folder, inner->commit, inner->limit_s))
        return true;
    tree_remove_inside(inner->folder, ".git", &ignored);
    return false;
}

/* From where the user's copy came, which they may have chosen, and else as .gitmodules says. */
static bool fetch_submodule(const char *parent, const struct checkout *inner, const char *into,
                            struct error *err)
{
    if (!string_equal(into, inner->model) &&
        !((inner->model ? make_borrowing_repository(inner->model, inner->commit, into, err)
                        : make_repository(inner->commit, into, err)) &&
          set_origin(into, inner->url, err)))
        return false;
    struct submodule_fetch fetch = {inner->model ? inner->model : parent, into, inner->commit,
                                    inner->limit_s};
    AUTO_FREE char *chosen = inner->model ? git_origin_url(inner->model) : NULL;
    struct error first = {0};
    if (chosen && !string_equal(chosen, inner->url) && submodule_fetch(&fetch, chosen, &first))
        return true;
    return submodule_fetch(&fetch, inner->url, err) ||
           (!remote_lacks(&first) && note_failed_fetch(inner, err));
}

/* The repository in which a prefetch keeps a submodule that the user's checkout does not have. */
static char *prefetched_submodule(const char *parent, char *name, struct error *err)
{
    AUTO_FREE char *digest = digest_strings(&(struct string_list){&name, 1});
    AUTO_FREE char *inner = alloc_format("benchreg-submodules/%s", digest);
    return git_path(parent, inner, err);
}

static bool check_out_submodule(const struct checkout *parent, const struct extent *model,
                                const char *commit, const char *path, struct error *err)
{
    AUTO_FREE char *folder = path_join(parent->folder, path);
    AUTO_FREE char *own =
        string_list_find_sorted(&model->submodules, path) ? path_join(parent->model, path) : NULL;
    struct checkout inner = *parent;
    inner.model = own;
    inner.url = NULL;
    inner.commit = commit;
    inner.folder = folder;
    if (!folder_exists(folder))
        return true; /* outside a sparse checkout */
    if (own && git_has_commit(own, commit, inner.limit_s))
        return check_out_from(inner, own, err);
    AUTO_FREE char *parent_url =
        parent->url ? alloc_string(parent->url) : git_origin_url(parent->repository);
    if (!extent_wants_submodule(model, path))
        return set_origin(parent->folder, parent_url, err); /* the build may fetch it itself */
    AUTO(submodule) submodule = {0};
    if (!submodule_read(parent->repository, parent->commit, path, parent_url, &submodule, err))
        return false;
    if (!submodule.name)
        return true; /* a nested repository that was added by accident */
    inner.url = submodule.url;
    AUTO_FREE char *kept = prefetched_submodule(parent->repository, submodule.name, err);
    if (!kept)
        return false;
    if (folder_exists(kept) && git_has_commit(kept, commit, inner.limit_s))
        return check_out_from(inner, kept, err);
    if (!own && !inner.prefetching &&
        borrow_former_submodule(parent->repository, submodule.name, &inner))
        return check_out_from(inner, folder, err);
    const char *into = !inner.prefetching ? folder : own ? own : kept;
    if (fetch_submodule(parent->repository, &inner, into, err))
        return check_out_from(inner, into, err);
    /* Without it, a build might go on with other code, and be measured as if it were whole. */
    return error_prefix(err, "cannot get the submodule %s at %.10s", path, commit);
}

static bool populate(const struct checkout *checkout, struct error *err)
{
    AUTO(text) listing = {0};
    if (!write_git_file(checkout->folder, "HEAD", checkout->commit, err))
        return false;
    if (!write_files(checkout, NO_LFS, err))
        return strstr(err->message, "promisor remote") && note_failed_fetch(checkout, err);
    if (!git_run_with(checkout->repository, NULL, checkout->limit_s, &listing, err, "ls-tree", "-r",
                      "-z", "--full-tree", checkout->commit, NULL))
        return false;
    AUTO(string_list) entries = {0};
    AUTO(string_list) submodules = {0};
    string_list_split(&entries, listing.data, listing.length, '\0');
    static const char gitlink[] = "160000 commit ";
    bool has_attributes = false;
    FOR_EACH (entry, entries.items, entries.count) {
        has_attributes |= string_ends_with(*entry, ".gitattributes");
        if (string_starts_with(*entry, gitlink))
            string_list_add(&submodules, *entry + strlen(gitlink));
    }
    AUTO(extent) model = {0};
    if ((checkout->model && (has_attributes || submodules.count) &&
         !extent_read(checkout->model, &model, err)) ||
        (has_attributes && !fill_lfs_files(checkout, &model, err)))
        return false;
    FOR_EACH (entry, submodules.items, submodules.count) {
        AUTO_FREE char *pinned = alloc_substring(*entry, strcspn(*entry, "\t"));
        if (!check_out_submodule(checkout, &model, pinned, *entry + strlen(pinned) + 1, err))
            return false;
    }
    return true;
}

bool git_checkout(const char *root, const char *commit, const char *folder, double limit_s,
                  struct error *err)
{
    double each_s = limit_s > 0 ? fmax(limit_s, LEAST_LIMIT_S) : USUAL_LIMIT_S;
    struct checkout checkout = {
        .model = root, .commit = commit, .folder = folder, .limit_s = each_s};
    return check_out_from(checkout, root, err);
}

static bool may_need_remote(const char *root, const char *commit)
{
    struct error no;
    return git_is_partial(root) ||
           git_run(root, NULL, &no, "GIT_LITERAL_PATHSPECS=0", "grep", "--quiet", "--fixed-strings",
                   "--no-recurse-submodules", "-e", "filter=lfs", "-e", "[submodule", commit, "--",
                   "*.gitattributes", ".gitmodules", NULL);
}

/* A real checkout asks for just what the next one will. Into one folder, each writes only what
 * differs from the last. */
bool git_prefetch(const char *root, const struct string_list *commits, const char *scratch,
                  bool *unreachable, struct error *err)
{
    bool ok = true;
    *unreachable = false;
    if (!commits->count || !may_need_remote(root, commits->items[0]))
        return true;
    FOR_EACH (commit, commits->items, commits->count) {
        struct checkout checkout = {.model = root,
                                    .commit = *commit,
                                    .folder = scratch,
                                    .limit_s = USUAL_LIMIT_S,
                                    .prefetching = true,
                                    .unreachable = unreachable};
        struct error other = {0}; /* those are seldom needed */
        bool first = commit == commits->items;
        ok = check_out_from(checkout, root, first ? err : &other) || !first;
        if (!ok || other.refused)
            break;
    }
    struct error ignored;
    tree_remove(scratch, &ignored);
    return ok;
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

#include "adapters/git/extent.h"

#include <string.h>
#include <sys/stat.h>

#include "adapters/git/git.h"
#include "adapters/os/files.h"

enum { MOST_POINTER_BYTES = 1024 };

/* By the attribute and the file itself, so that git-lfs need not be installed. */
static bool sort_lfs_files(const char *checkout, struct extent *extent, struct error *err)
{
    AUTO(string_list) paths = {0};
    if (!git_list(checkout, '\0', &paths, err, "GIT_LITERAL_PATHSPECS=0", "ls-files", "-z", "--",
                  ":(attr:filter=lfs)", NULL))
        return false;
    FOR_EACH (path, paths.items, paths.count) {
        AUTO_FREE char *file = path_join(checkout, *path);
        struct stat status;
        if (lstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
            continue;
        AUTO_FREE char *start =
            status.st_size < MOST_POINTER_BYTES ? file_read_value("%s", file) : NULL;
        bool is_pointer = start && string_starts_with(start, "version https://git-lfs.github.com/");
        string_list_add(is_pointer ? &extent->lfs_pointers : &extent->lfs_files, *path);
    }
    return true;
}

bool extent_read(const char *checkout, struct extent *extent, struct error *err)
{
    /* Each is such as "S 100644 HASH 0", a tab and the path, in the order of the paths' bytes. */
    AUTO(string_list) entries = {0};
    if (!git_list(checkout, '\0', &entries, err, "ls-files", "-z", "-t", "--stage", NULL))
        return false;
    bool has_attributes = false;
    FOR_EACH (entry, entries.items, entries.count) {
        const char *tab = strchr(*entry, '\t');
        extent->sparse |= **entry == 'S';
        has_attributes |= string_ends_with(*entry, ".gitattributes");
        if (!tab || !string_starts_with(*entry + 1, " 160000 "))
            continue;
        AUTO_FREE char *marker = alloc_format("%s/%s/.git", checkout, tab + 1);
        string_list_add(file_exists(marker) ? &extent->submodules : &extent->absent_submodules,
                        tab + 1);
    }
    return !has_attributes || sort_lfs_files(checkout, extent, err);
}

static bool wants(const struct string_list *held, const struct string_list *lacked,
                  const char *path)
{
    return !lacked->count || (held->count && !string_list_find_sorted(lacked, path));
}

bool extent_wants_submodule(const struct extent *extent, const char *path)
{
    return wants(&extent->submodules, &extent->absent_submodules, path);
}

bool extent_wants_lfs_file(const struct extent *extent, const char *path)
{
    return wants(&extent->lfs_files, &extent->lfs_pointers, path);
}

void extent_release(struct extent *extent)
{
    string_list_release(&extent->submodules);
    string_list_release(&extent->absent_submodules);
    string_list_release(&extent->lfs_files);
    string_list_release(&extent->lfs_pointers);
}

static void describe_lack(const char *what, const char *inner, const struct string_list *held,
                          const struct string_list *lacked, struct string_list *description)
{
    if (lacked->count)
        string_list_printf(description, "%s lacks %s %s", inner, held->count ? "some" : "all",
                           what);
    if (held->count)
        string_list_extend(description, lacked);
}

static bool describe(const char *top, const char *inner, struct string_list *description,
                     struct string_list *absent_submodules, struct error *err)
{
    AUTO_FREE char *checkout = path_join(top, inner);
    AUTO(extent) extent = {0};
    if (!extent_read(checkout, &extent, err))
        return false;
    AUTO_FREE char *file = extent.sparse ? git_path(checkout, SPARSE_PATTERNS, NULL) : NULL;
    AUTO_FREE char *patterns = file ? file_read_value("%s", file) : NULL;
    if (patterns)
        string_list_printf(description, "%s has only %s", inner, patterns);
    describe_lack("LFS files", inner, &extent.lfs_files, &extent.lfs_pointers, description);
    describe_lack("submodules", inner, &extent.submodules, &extent.absent_submodules, description);
    FOR_EACH (path, extent.absent_submodules.items, extent.absent_submodules.count)
        string_list_add_owned(absent_submodules, path_join(inner, *path));
    FOR_EACH (path, extent.submodules.items, extent.submodules.count) {
        AUTO_FREE char *deeper = path_join(inner, *path);
        if (!describe(top, deeper, description, absent_submodules, err))
            return false;
    }
    return true;
}

bool extent_describe(const char *checkout, struct string_list *description,
                     struct string_list *absent_submodules, struct error *err)
{
    return describe(checkout, "", description, absent_submodules, err);
}

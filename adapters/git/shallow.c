#include "adapters/git/shallow.h"

#include <stdint.h>

#include "adapters/git/git.h"
#include "adapters/os/files.h"
#include "adapters/os/replacement.h"

/* git takes the last to mean all. */
static const int depths[] = {32, 512, 8192, INT32_MAX};

/* A depth of 0 leaves a whole clone whole. `other` may be NULL. */
static bool fetch_to_depth(const char *root, const struct git_link *origin, int depth,
                           const char *commit, const char *other, struct error *err)
{
    AUTO_FREE char *extent = depth ? alloc_format("--depth=%d", depth) : alloc_string("--quiet");
    return git_link_run(origin, root, NULL, err, "fetch", "--quiet", "--no-tags",
                        "--no-recurse-submodules", "--no-auto-gc", extent, "origin", commit, other,
                        NULL);
}

/* The commits at which the clone is cut. */
static void read_edge(const char *path, struct string_list *edge)
{
    AUTO(text) content = {0};
    struct error absent;
    file_read(path, SIZE_MAX, &content, &absent);
    string_list_split(edge, content.data, content.length, '\n');
    string_list_sort_unique(edge);
}

/* git cuts the clone at the depth that it is given, also where it was deeper, and --deepen does the
 * same where one line of history runs into another. So the cuts that it makes are taken back at the
 * commits whose parents were here before. */
static bool fetch(const char *root, const struct git_link *origin, int depth, const char *commit,
                  const char *other, struct error *err)
{
    AUTO_FREE char *path = git_path(root, "shallow", err);
    AUTO(string_list) known = {0};
    AUTO(string_list) before = {0};
    AUTO(string_list) after = {0};
    if (!path || !git_list(root, '\n', &known, err, "rev-list", "--ignore-missing", "--all", "HEAD",
                           commit, other, NULL))
        return false;
    string_list_sort_unique(&known);
    read_edge(path, &before);
    if (!fetch_to_depth(root, origin, depth, commit, other, err))
        return false;
    read_edge(path, &after);
    AUTO(text) kept = {0};
    FOR_EACH (cut, after.items, after.count)
        if (string_list_find_sorted(&before, *cut) || !string_list_find_sorted(&known, *cut))
            text_printf(&kept, "%s\n", *cut);
    return kept.length ? file_replace(path, &kept, err) : tree_remove(path, err);
}

/* Where the clone was cut, a commit seems to have no parent. False too if `base` is not here. */
static bool have_met(const char *root, const char *base, const char *head)
{
    AUTO_FREE char *loose_ends =
        git_ask(root, NULL, "rev-list", "--max-parents=0", head, "--not", base, "--", NULL);
    return string_equal(loose_ends, "");
}

bool shallow_fetch_between(const char *root, const struct git_link *origin, const char *base,
                           const char *head, struct error *err)
{
    FOR_EACH (depth, depths, COUNT_OF(depths)) {
        if (have_met(root, base, head))
            return true;
        if (!git_is_shallow(root))
            return fetch_to_depth(root, origin, 0, base, NULL, err);
        if (!fetch(root, origin, *depth, head, base, err))
            return false;
    }
    return true;
}

bool shallow_fetch_behind(const char *root, const struct git_link *origin, const char *head,
                          int depth, struct error *err)
{
    if (!git_is_shallow(root))
        return true;
    AUTO(string_list) known = {0};
    return git_ancestry(root, head, true, &known, err) &&
           (known.count >= (size_t)depth || fetch(root, origin, depth, head, NULL, err));
}

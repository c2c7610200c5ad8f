#include "adapters/git/shallow.h"

#include <stdint.h>

#include "adapters/git/git.h"
#include "adapters/os/files.h"
#include "adapters/os/replacement.h"

/* git takes the last to mean all. */
static const int depths[] = {32, 512, 8192, INT32_MAX};

static bool is_shallow(const char *root)
{
    AUTO(text) answer = {0};
    struct error ignored;
    return git_run(root, &answer, &ignored, "rev-parse", "--is-shallow-repository", NULL) &&
           string_starts_with(text_string(&answer), "true");
}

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
    AUTO(text) name = {0};
    AUTO(text) listing = {0};
    if (!git_run(root, &name, err, "rev-parse", "--git-path", "shallow", NULL) ||
        !git_run(root, &listing, err, "rev-list", "--ignore-missing", "--all", "HEAD", commit,
                 other, NULL))
        return false;
    text_trim_end(&name);
    AUTO_FREE char *path = path_join(root, text_string(&name));
    AUTO(string_list) known = {0};
    AUTO(string_list) before = {0};
    AUTO(string_list) after = {0};
    string_list_split(&known, listing.data, listing.length, '\n');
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
    AUTO(text) loose_ends = {0};
    struct error ignored;
    return git_run(root, &loose_ends, &ignored, "rev-list", "--max-parents=0", head, "--not", base,
                   "--", NULL) &&
           !loose_ends.length;
}

bool shallow_fetch_between(const char *root, const struct git_link *origin, const char *base,
                           const char *head, struct error *err)
{
    FOR_EACH (depth, depths, COUNT_OF(depths)) {
        if (have_met(root, base, head))
            return true;
        if (!is_shallow(root))
            return fetch_to_depth(root, origin, 0, base, NULL, err);
        if (!fetch(root, origin, *depth, head, base, err))
            return false;
    }
    return true;
}

bool shallow_fetch_behind(const char *root, const struct git_link *origin, const char *head,
                          int depth, struct error *err)
{
    if (!is_shallow(root))
        return true;
    AUTO(string_list) known = {0};
    return git_ancestry(root, head, true, &known, err) &&
           (known.count >= (size_t)depth || fetch(root, origin, depth, head, NULL, err));
}

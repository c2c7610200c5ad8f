#include "adapters/git/range.h"

#include <string.h>

#include "adapters/git/git.h"

char *git_range_pin(const char *root, const char *range, struct error *err)
{
    if (strstr(range, "...")) {
        error_set(err, "'%s' is not a line of commits; write A..B, with two dots", range);
        return NULL;
    }
    const char *dots = strstr(range, "..");
    const char *right = dots ? dots + 2 : range;
    AUTO_FREE char *left = alloc_substring(range, dots ? (size_t)(dots - range) : 0);
    AUTO(revision) from = {0};
    AUTO(revision) to = {0};
    if ((dots && !git_resolve(root, *left ? left : "HEAD", &from, err)) ||
        !git_resolve(root, *right ? right : "HEAD", &to, err))
        return NULL;
    return dots ? alloc_format("%s..%s", from.commit, to.commit) : alloc_string(to.commit);
}

bool git_range(const char *root, const char *range, size_t limit, struct string_list *commits,
               struct error *err)
{
    AUTO_FREE char *pinned = git_range_pin(root, range, err);
    AUTO_FREE char *most = limit ? alloc_format("%zu", limit) : alloc_string("-1");
    return pinned && git_list(root, '\n', commits, err, "rev-list", "--first-parent", "--reverse",
                              "--max-count", most, pinned, "--", NULL);
}

static int by_start(const void *commit, const void *line)
{
    return strncmp(commit, *(char *const *)line, strlen(commit));
}

/* `lines` are sorted, and each is a commit and then its parents. */
static char **line_of(const struct string_list *lines, const char *commit)
{
    return lines->count
               ? bsearch(commit, lines->items, lines->count, sizeof *lines->items, by_start)
               : NULL;
}

static char *parent_towards(const struct string_list *lines, const char *commit,
                            const char *ancestor)
{
    char **line = line_of(lines, commit);
    AUTO(string_list) family = {0};
    if (line)
        string_list_split(&family, *line, strlen(*line), ' ');
    for (size_t i = 1; i < family.count; i++)
        if (string_equal(family.items[i], ancestor) || line_of(lines, family.items[i]))
            return alloc_string(family.items[i]);
    return NULL;
}

bool git_path_between(const char *root, const char *ancestor, const char *commit,
                      struct string_list *commits, struct error *err)
{
    AUTO_FREE char *range = alloc_format("%s..%s", ancestor, commit);
    AUTO(string_list) lines = {0};
    if (!git_list(root, '\n', &lines, err, "rev-list", "--ancestry-path", "--parents", range, "--",
                  NULL))
        return false;
    string_list_sort_unique(&lines);
    AUTO(string_list) backwards = {0};
    string_list_add(&backwards, commit);
    while (!string_equal(backwards.items[backwards.count - 1], ancestor)) {
        char *parent = parent_towards(&lines, backwards.items[backwards.count - 1], ancestor);
        if (!parent)
            return error_set(err, "%.10s is not an ancestor of %.10s", ancestor, commit);
        string_list_add_owned(&backwards, parent);
    }
    for (size_t i = backwards.count; i-- > 0;)
        string_list_add(commits, backwards.items[i]);
    return true;
}

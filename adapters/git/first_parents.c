#include "adapters/git/first_parents.h"

#include <string.h>

#include "adapters/git/git.h"

bool git_line_tip(const char *root, const char *name, char **tip, struct error *err)
{
    *tip = NULL;
    if (name) {
        AUTO(revision) named = {0};
        if (!git_resolve(root, name, &named, err))
            return false;
        *tip = alloc_string(named.commit);
        return true;
    }
    AUTO_FREE char *head = git_ask(root, NULL, "rev-parse", "--quiet", "--verify", "HEAD", NULL);
    if (!head)
        return true;
    *tip = git_ask(root, err, "for-each-ref", "--contains=HEAD", "--sort=-committerdate",
                   "--count=1", "--format=%(objectname)", "refs/benchreg/watch/", NULL);
    if (*tip && !**tip)
        alloc_replace(tip, alloc_string(head));
    return *tip != NULL;
}

bool git_first_parents(const char *root, const char *tip, struct commit_line *line,
                       struct error *err)
{
    /* Not `git log`, to whose output the user's settings can add. */
    AUTO(string_list) entries = {0};
    if (!git_list(root, '\n', &entries, err, "rev-list", "--first-parent", "--reverse",
                  "--encoding=UTF-8", "--format=%H %cI %s", tip, "--", NULL))
        return false;
    FOR_EACH (entry, entries.items, entries.count) {
        if (string_starts_with(*entry, "commit "))
            continue;
        char *rest = *entry;
        struct line_commit *commit = ARRAY_PUSH(line->items, line->count);
        commit->hash = alloc_string(strsep(&rest, " "));
        commit->date = alloc_string(string_or_empty(strsep(&rest, " ")));
        commit->subject = alloc_string(string_or_empty(rest));
        commit->in_git = true;
    }
    return true;
}

bool git_all_commits(const char *root, const char *tip, struct string_list *commits,
                     struct error *err)
{
    if (!git_list(root, '\n', commits, err, "rev-list", "--all", tip, "--", NULL))
        return false;
    string_list_sort_unique(commits);
    return true;
}

bool git_line_tags(const char *root, const struct commit_line *line, struct line_tags *tags,
                   struct error *err)
{
    AUTO(string_list) entries = {0};
    if (!git_list(root, '\n', &entries, err, "for-each-ref", "--sort=-version:refname",
                  "--format=%(refname:strip=2) %(objectname) %(*objectname)", "refs/tags", NULL))
        return false;
    FOR_EACH (entry, entries.items, entries.count) {
        char *rest = *entry;
        const char *name = strsep(&rest, " ");
        const char *object = string_or_empty(strsep(&rest, " "));
        size_t commit = commit_line_find(line, rest && *rest ? rest : object);
        if (commit != SIZE_MAX)
            *ARRAY_PUSH(tags->items, tags->count) = (struct line_tag){commit, alloc_string(name)};
    }
    return true;
}

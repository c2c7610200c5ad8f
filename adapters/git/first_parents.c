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
    AUTO(text) head = {0};
    struct error unborn;
    if (!git_run(root, &head, &unborn, "rev-parse", "--quiet", "--verify", "HEAD", NULL))
        return true;
    AUTO(text) watched = {0};
    if (!git_run(root, &watched, err, "for-each-ref", "--contains=HEAD", "--sort=-committerdate",
                 "--count=1", "--format=%(objectname)", "refs/benchreg/watch/", NULL))
        return false;
    struct text *chosen = watched.length ? &watched : &head;
    text_trim_end(chosen);
    *tip = text_take(chosen);
    return true;
}

static char *take_until(const char **rest, char end)
{
    const char *start = *rest;
    const char *found = strchrnul(start, end);
    *rest = found + (*found != '\0');
    return alloc_substring(start, (size_t)(found - start));
}

bool git_first_parents(const char *root, const char *tip, struct commit_line *line,
                       struct error *err)
{
    /* Not `git log`, to whose output the user's settings can add. */
    AUTO(text) out = {0};
    if (!git_run(root, &out, err, "rev-list", "--first-parent", "--reverse", "--encoding=UTF-8",
                 "--format=%H %cI %s", tip, "--", NULL))
        return false;
    for (const char *rest = text_string(&out); *rest;) {
        AUTO_FREE char *entry = take_until(&rest, '\n');
        if (string_starts_with(entry, "commit "))
            continue;
        const char *fields = entry;
        struct line_commit *commit = ARRAY_PUSH(line->items, line->count);
        commit->hash = take_until(&fields, ' ');
        commit->date = take_until(&fields, ' ');
        commit->subject = alloc_string(fields);
        commit->in_git = true;
    }
    return true;
}

bool git_all_commits(const char *root, const char *tip, struct string_list *commits,
                     struct error *err)
{
    AUTO(text) out = {0};
    if (!git_run(root, &out, err, "rev-list", "--all", tip, "--", NULL))
        return false;
    string_list_split(commits, out.data, out.length, '\n');
    string_list_sort_unique(commits);
    return true;
}

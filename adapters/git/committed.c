#include "adapters/git/committed.h"

static bool cat_file(const char *root, const char *how, const char *commit, const char *path,
                     struct text *content)
{
    AUTO_FREE char *object = alloc_format("%s:%s", commit, path);
    struct error absent;
    return git_run(root, content, &absent, "cat-file", how, object, NULL);
}

bool git_commit_has(const char *root, const char *commit, const char *path)
{
    return cat_file(root, "-e", commit, path, NULL);
}

bool git_read_committed(const char *root, const char *commit, char **path, struct text *content)
{
    if (cat_file(root, "blob", commit, *path, content))
        return true;
    if (!git_commit_has(root, "HEAD", *path))
        return false;
    AUTO_FREE char *range = alloc_format("%s..HEAD", commit);
    AUTO(string_list) fields = {0};
    struct error ignored;
    git_list(root, '\0', &fields, &ignored, "GIT_LITERAL_PATHSPECS=1", "log", "--follow",
             "--no-show-signature", "--diff-filter=R", "--name-status", "-z", "--format=", range,
             "--", *path, NULL);
    /* The oldest rename is the last: its score, the name before, and the name after. */
    if (fields.count < 3)
        return false;
    alloc_replace(path, alloc_string(fields.items[fields.count - 2]));
    return cat_file(root, "blob", commit, *path, content);
}

bool git_list_head_files(const char *root, struct string_list *paths, struct error *err)
{
    return git_list(root, '\n', paths, err, "rev-parse", "--git-path", "HEAD", "--git-path",
                    "logs/HEAD", NULL);
}

bool git_list_files(const char *root, bool tracked, struct string_list *paths, struct error *err)
{
    return git_list(root, '\0', paths, err, "ls-files", "-z", tracked ? "--cached" : "--others",
                    "--exclude-standard", NULL);
}

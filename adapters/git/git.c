#include "adapters/git/git.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <uniconv.h>

#include "adapters/os/files.h"
#include "adapters/os/launcher.h"

static const char *const location_variables[] = {
    "GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
    "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
};

void git_forget_location(struct string_list *env)
{
    FOR_EACH (name, location_variables, COUNT_OF(location_variables))
        string_list_unassign(env, *name);
}

void git_environment(struct string_list *env)
{
    environment_inherit(env);
    git_forget_location(env);
    /* git refuses these beside GIT_LITERAL_PATHSPECS. */
    string_list_unassign(env, "GIT_GLOB_PATHSPECS");
    string_list_unassign(env, "GIT_ICASE_PATHSPECS");
    string_list_assign(env, "GIT_OPTIONAL_LOCKS", "0"); /* else `status` rewrites the index */
    string_list_assign(env, "GIT_TERMINAL_PROMPT", "0");
    string_list_assign(env, "GIT_FLUSH", "0"); /* else a pipe gets one write for each commit */
    string_list_assign(env, "LC_ALL", "C");
}

static bool run_words(const char *folder, const char *stdin_path, double limit_s, va_list words,
                      struct text *out, struct error *err)
{
    AUTO(string_list) env = {0};
    git_environment(&env);
    AUTO(string_list) argv = {0};
    static const char *const start[] = {"git", "-c", "core.hooksPath=/dev/null"};
    FOR_EACH (word, start, COUNT_OF(start))
        string_list_add(&argv, *word);
    const char *word = va_arg(words, const char *);
    for (; string_starts_with(word, "GIT_"); word = va_arg(words, const char *)) {
        AUTO_FREE char *name = alloc_substring(word, strcspn(word, "="));
        string_list_assign(&env, name, word + strlen(name) + 1);
    }
    for (; word; word = va_arg(words, const char *))
        string_list_add(&argv, word);
    struct child_spec spec = {
        .argv = &argv, .env = &env, .cwd = folder, .stdin_path = stdin_path, .timeout_s = limit_s};
    return child_run_checked(&spec, out, err);
}

bool git_run_with(const char *folder, const char *stdin_path, double limit_s, struct text *out,
                  struct error *err, ...)
{
    va_list words;
    va_start(words, err);
    bool ok = run_words(folder, stdin_path, limit_s, words, out, err);
    va_end(words);
    return ok;
}

bool git_list(const char *folder, char separator, struct string_list *pieces, struct error *err,
              ...)
{
    AUTO(text) out = {0};
    va_list words;
    va_start(words, err);
    bool ok = run_words(folder, NULL, GIT_USUAL_LIMIT_S, words, &out, err);
    va_end(words);
    string_list_split(pieces, out.data, out.length, separator);
    return ok;
}

char *git_ask(const char *folder, struct error *err, ...)
{
    AUTO(text) out = {0};
    struct error ignored;
    va_list words;
    va_start(words, err);
    bool ok = run_words(folder, NULL, GIT_USUAL_LIMIT_S, words, &out, err ? err : &ignored);
    va_end(words);
    const char *answer = text_string(&out);
    return ok ? alloc_substring(answer, out.length - string_ends_with(answer, "\n")) : NULL;
}

char *git_path(const char *root, const char *name, struct error *err)
{
    AUTO_FREE char *path = git_ask(root, err, "rev-parse", "--git-path", name, NULL);
    return path ? path_join(root, path) : NULL;
}

bool git_is_shallow(const char *root)
{
    AUTO_FREE char *answer = git_ask(root, NULL, "rev-parse", "--is-shallow-repository", NULL);
    return string_equal(answer, "true");
}

bool git_is_partial(const char *root)
{
    struct error no;
    return git_run(root, NULL, &no, "config", "--get-regexp",
                   "^(remote\\..*\\.promisor|extensions\\.partialclone)$", NULL);
}

void revision_release(struct revision *revision)
{
    free(revision->commit);
    free(revision->subject);
    string_list_release(&revision->parents);
    *revision = (struct revision){0};
}

bool git_find_root(char **root, struct error *err)
{
    *root = git_ask(NULL, err, "rev-parse", "--show-toplevel", NULL);
    return *root || strstr(err->message, "not a git repository") ||
           strstr(err->message, "must be run in a work tree") ||
           (strstr(err->message, "was not found") && !file_exists(".git"));
}

static bool advise_if_shallow(const char *root, struct error *err)
{
    if (git_is_shallow(root))
        return error_append(err, "; this is a shallow clone, so fetch more with `git fetch "
                                 "--unshallow` (in GitHub Actions, check out with fetch-depth: 0)");
    return error_append(err, "; see `git log --oneline --all`, or fetch it first");
}

void git_parse_commit(const char *object, struct revision *revision)
{
    AUTO_FREE char *encoding = NULL;
    const char *line = object;
    while (*line && *line != '\n') {
        size_t length = strcspn(line, "\n");
        if (string_starts_with(line, "parent "))
            string_list_add_owned(&revision->parents, alloc_substring(line + 7, length - 7));
        if (string_starts_with(line, "encoding "))
            alloc_replace(&encoding, alloc_substring(line + 9, length - 9));
        line += length + (line[length] != '\0');
    }
    line += strspn(line, "\n");
    revision->subject = alloc_substring(line, strcspn(line, "\r\n"));
    uint8_t *utf8 =
        encoding ? u8_strconv_from_encoding(revision->subject, encoding, iconveh_error) : NULL;
    if (utf8)
        alloc_replace(&revision->subject, (char *)utf8);
}

/* From the object itself, because `git log` hides the parents at a shallow clone's edge. */
static bool read_commit(const char *root, struct revision *revision, struct error *err)
{
    AUTO(text) object = {0};
    if (!git_run(root, &object, err, "cat-file", "commit", revision->commit, NULL))
        return false;
    git_parse_commit(text_string(&object), revision);
    return true;
}

static char *object_name(const char *root, const char *name, const char *suffix)
{
    AUTO_FREE char *expression = alloc_format("%s%s", name, suffix);
    if (name[0] == '-' || name[0] == '^')
        return NULL;
    return git_ask(root, NULL, "rev-parse", "--quiet", "--verify", expression, NULL);
}

bool git_resolve(const char *root, const char *name, struct revision *revision, struct error *err)
{
    /* In two steps, because a suffix would become part of a search such as ":/fix". */
    AUTO_FREE char *object = object_name(root, name, "");
    revision->commit = object ? object_name(root, object, "^{commit}") : NULL;
    if (revision->commit)
        return read_commit(root, revision, err);
    error_set(err, "'%s' is not a commit in this repository", name);
    return advise_if_shallow(root, err);
}

bool git_working_tree(const char *root, struct revision *revision, struct error *err)
{
    revision->working_tree = true;
    if (!root)
        return true;
    revision->commit = object_name(root, "HEAD", "");
    AUTO(text) changes = {0};
    if (!git_run(root, &changes, err, "status", "--porcelain", "--untracked-files=no", NULL))
        return false;
    revision->dirty = changes.length > 0;
    return !revision->commit || read_commit(root, revision, err);
}

bool git_merge_base(const char *root, const char *a, const char *b, struct revision *revision,
                    struct error *err)
{
    revision->commit = git_ask(root, NULL, "merge-base", a, b, NULL);
    if (revision->commit)
        return read_commit(root, revision, err);
    error_set(err, "%.10s and %.10s have no common ancestor", a, b);
    return advise_if_shallow(root, err);
}

bool git_ancestry(const char *root, const char *commit, bool first_parent,
                  struct string_list *commits, struct error *err)
{
    return git_list(root, '\n', commits, err, "rev-list",
                    first_parent ? "--first-parent" : "--topo-order", commit, "--", NULL);
}

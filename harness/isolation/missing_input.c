#include "harness/isolation/missing_input.h"

#include <string.h>

#include "adapters/git/checkout.h"
#include "adapters/os/files.h"

#define QUOTES "'\"`"
#define DELIMITERS QUOTES " \t\r\n:;,=()[]<>|&"

enum { MOST_PRINTED_BYTES = 8 << 10, MOST_QUESTIONS = 8 };

static bool says_missing(const char *line)
{
    static const char *const phrases[] = {
        "no such file", "not found",       "not exist", "n't exist", "enoent",
        "notfound",     "no rule to make", "cannot ",   "can't ",    "could not ",
        "couldn't ",    "unable to",       "failed to", "missing"};
    FOR_EACH (phrase, phrases, COUNT_OF(phrases))
        if (strcasestr(line, *phrase))
            return true;
    return false;
}

/* A bare word, such as "build", counts only where it is set off as a name. */
static void add_paths(const char *line, struct string_list *paths)
{
    for (const char *at = line; *(at += strspn(at, DELIMITERS));) {
        size_t length = strcspn(at, DELIMITERS);
        const char *closing = at > line && strchr(QUOTES, at[-1]) ? strchr(at, at[-1]) : NULL;
        if (closing)
            string_list_add_owned(paths, alloc_substring(at, (size_t)(closing - at)));
        if (strcspn(at, "/.") < length || (at[length] && strchr(QUOTES ":", at[length])))
            string_list_add_owned(paths, alloc_substring(at, length));
        at += length;
    }
}

/* The first part of the path that the checkout has and the tree lacks, from the root; or NULL. A
 * program or an object there is more likely the user's own build, which no side may share. */
static char *first_absent(const struct redirects *redirects, const char *cwd, const char *named)
{
    AUTO_FREE char *full = path_join(cwd, named);
    const char *inner = path_within(full, redirects->tree);
    AUTO(string_list) parts = {0};
    if (inner)
        string_list_split(&parts, inner, strlen(inner), '/');
    AUTO(text) path = {0};
    AUTO_FREE char *absent = NULL;
    FOR_EACH (part, parts.items, parts.count) {
        if (string_equal(*part, "..") && !path.length)
            return NULL;
        const char *slash = strrchr(text_string(&path), '/');
        if (string_equal(*part, ".."))
            text_truncate(&path, slash ? (size_t)(slash - path.data) : 0);
        else if (!string_equal(*part, "."))
            text_append_item(&path, "/", *part);
        AUTO_FREE char *own = path_join(redirects->tree, text_string(&path));
        if (!absent && !file_exists(own))
            absent = alloc_string(path.data);
    }
    AUTO_FREE char *theirs = path_join(redirects->checkout, text_string(&path));
    bool is_built =
        !folder_exists(theirs) && !path_is_dependency(theirs, redirects->checkout) &&
        (path_is_elf(theirs) || string_ends_with(theirs, ".a") || string_ends_with(theirs, ".jar"));
    return file_exists(theirs) && !is_built ? alloc_string(absent) : NULL;
}

static char *advice_on(const struct redirects *redirects, const char *path)
{
    AUTO_FREE char *marker = alloc_format("%s/%s/pyvenv.cfg", redirects->checkout, path);
    if (file_exists(marker) || string_equal(basename(path), "node_modules"))
        return alloc_format("git does not track %s, so a revision's checkout lacks it; install it "
                            "in `build`, so that each has its own",
                            path);
    return alloc_format(
        "git does not track %s, so a revision's checkout lacks it; if it is data or "
        "a tool, list it under `inputs`, and else make it in `build`",
        path);
}

void missing_input_advise(const struct redirects *redirects, const char *cwd, const char *command,
                          const char *printed, char **failure)
{
    if (!redirects || !*failure)
        return;
    AUTO(string_list) lines = {0};
    AUTO(string_list) paths = {0};
    string_list_split(&lines, printed, strlen(printed), '\n');
    string_list_add(&lines, *failure);
    FOR_EACH (line, lines.items, lines.count) {
        if (says_missing(*line))
            add_paths(*line, &paths);
        if (strstr(*line, "Cannot find module") || strstr(*line, "Cannot find package"))
            string_list_add(&paths, "node_modules");
    }
    add_paths(string_or_empty(command), &paths);
    AUTO(string_list) tracked = {0};
    FOR_EACH (path, paths.items, paths.count) {
        AUTO_FREE char *absent = first_absent(redirects, cwd, *path);
        if (!absent || string_list_contains(&tracked, absent) || tracked.count >= MOST_QUESTIONS)
            continue;
        if (git_tracks(redirects->checkout, absent)) {
            string_list_add(&tracked, absent);
            continue;
        }
        AUTO_FREE char *advice = advice_on(redirects, absent);
        alloc_replace(failure, alloc_format("%s (%s)", *failure, advice));
        return;
    }
}

static void append_end(struct text *text, const struct text *stream)
{
    size_t skipped = stream->length > MOST_PRINTED_BYTES ? stream->length - MOST_PRINTED_BYTES : 0;
    text_append_item(text, "\n", text_string(stream) + skipped);
}

void missing_input_review(const struct redirects *redirects, const char *cwd, const char *command,
                          const struct child_outcome *outcome, char **failure)
{
    if (!*failure || outcome->report.timed_out)
        return;
    AUTO(text) printed = {0};
    append_end(&printed, &outcome->err);
    append_end(&printed, &outcome->out);
    missing_input_advise(redirects, cwd, command, text_string(&printed), failure);
}

#include "adapters/git/lookup.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "adapters/os/temporary.h"

enum { FEWEST_TELLING_DIGITS = 7 };

/* git reads more into other names: ":/x" searches all messages, and "@{x}" can be fatal. */
static bool is_plain(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr(":{}\\\x7f", *at))
            return false;
    return *name && *name != '-' && *name != '^';
}

static bool could_match_by_chance(const char *name)
{
    size_t digits = strspn(name, "0123456789abcdefABCDEF");
    return digits < FEWEST_TELLING_DIGITS && !name[digits];
}

static bool ask(const char *root, const struct text *questions, struct text *answers,
                struct error *err)
{
    AUTO(temporary) folder = {0};
    if (!temporary_make(&folder, err))
        return false;
    AUTO_FREE char *path = path_join(folder.path, "names");
    /* A partial clone would otherwise ask its remote about each hash that it lacks. */
    return file_write(path, questions, err) &&
           git_run_with(root, path, GIT_USUAL_LIMIT_S, answers, err, "GIT_NO_LAZY_FETCH=1",
                        "cat-file", "--batch=%(objectname) %(objectsize)", NULL);
}

/* An answer is "HASH SIZE", the object and a line end; or "NAME missing", or "NAME ambiguous". */
static const char *read_answer(const char *answer, const char *end, struct revision *revision)
{
    const char *line_end = memchr(answer, '\n', (size_t)(end - answer));
    if (!line_end)
        return end;
    size_t length = strcspn(answer, " \n");
    char *after;
    size_t size = strtoul(answer + length, &after, 10);
    if (after != line_end || size >= (size_t)(end - line_end - 1))
        return line_end + 1;
    revision->commit = alloc_substring(answer, length);
    AUTO_FREE char *object = alloc_substring(line_end + 1, size);
    git_parse_commit(object, revision);
    return line_end + 1 + size + 1;
}

bool git_look_up(const char *root, const struct string_list *names, struct revision *revisions,
                 struct error *err)
{
    AUTO(text) questions = {0};
    FOR_EACH (name, names->items, names->count)
        if (is_plain(*name))
            text_printf(&questions, "%s^{commit}\n", *name);
    AUTO(text) answers = {0};
    if (questions.length && !ask(root, &questions, &answers, err))
        return false;
    const char *answer = text_string(&answers);
    const char *end = answer + answers.length;
    bool all = true;
    for (size_t i = 0; i < names->count; i++) {
        if (is_plain(names->items[i]))
            answer = read_answer(answer, end, &revisions[i]);
        all &= revisions[i].commit || !*names->items[i];
    }
    for (size_t i = 0; !all && i < names->count; i++)
        if (could_match_by_chance(names->items[i]))
            revision_release(&revisions[i]);
    return true;
}

#include "harness/init/plan.h"

#include <string.h>
#include <sys/stat.h>

#include "adapters/formats/input.h"
#include "adapters/os/files.h"

#define FOREIGN_FOLDER                                                                             \
    "(?i:vendor(?:ed)?|third[-_]?party|3rd[-_]?party|extern(?:al)?|_?deps|subprojects|"            \
    "node_modules|testdata|fixtures|site-packages|CMakeFiles)/"

enum { MOST_FILE_BYTES = 512 << 10 };

void plan_init(struct plan *plan, const struct project_kind *kind, const char *root,
               const struct string_list *paths, const char *folder)
{
    *plan = (struct plan){kind, alloc_string(folder), .path = alloc_format("%s/%s", root, folder)};
    AUTO(string_list) inside = {0};
    FOR_EACH (path, paths->items, paths->count)
        if (string_starts_with(*path, folder))
            string_list_add(&inside, *path + strlen(folder));
    pattern_filter(&inside, "\\A(?!(?:.*/)?(?:" FOREIGN_FOLDER "|\\.[^/]*/))", &plan->files);
    plan->name = string_or_empty(plan_find(plan, plan->path, "([^/]*)/+\\z"));
}

void plan_release(struct plan *plan)
{
    FOR_EACH (candidate, plan->candidates, plan->candidate_count)
        string_list_release(&candidate->build);
    FREE_EACH(plan->folder, plan->path, plan->candidates);
    string_list_release(&plan->files);
    string_list_release(&plan->build);
    string_list_release(&plan->env);
    string_list_release(&plan->packages);
    string_list_release(&plan->strings);
    *plan = (struct plan){0};
}

static const char *keep(struct plan *plan, char *string)
{
    if (string)
        string_list_add_owned(&plan->strings, string);
    return string;
}

const char *plan_format(struct plan *plan, const char *format, ...)
{
    FORMATTED(string, format);
    return keep(plan, alloc_string(string));
}

const char *plan_replace(struct plan *plan, const char *text, const char *pattern,
                         const char *replacement)
{
    return keep(plan, pattern_replace(text, pattern, replacement));
}

const char *plan_find(struct plan *plan, const char *text, const char *pattern_format, ...)
{
    FORMATTED(pattern, pattern_format);
    return keep(plan, pattern_find(text, pattern));
}

const char *plan_word(struct plan *plan, const char *format, ...)
{
    FORMATTED(word, format);
    struct text quoted = {0};
    text_append(&quoted, word[0] == '-' ? "./" : "");
    if (pattern_matches(word, "\\A[\\w+./,:@-]+\\z"))
        text_append(&quoted, word);
    else
        text_append_quoted(&quoted, word);
    return keep(plan, text_take(&quoted));
}

static char *read_file(const struct plan *plan, const char *file)
{
    AUTO_FREE char *path = alloc_format("%s%s", plan->path, file);
    AUTO(text) content = {0};
    struct stat status;
    struct error unreadable;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !file_read(path, MOST_FILE_BYTES, &content, &unreadable))
        return alloc_string("");
    return pattern_replace(text_string(&content), "\\A" BYTE_ORDER_MARK "|\\r", "");
}

const char *plan_read(struct plan *plan, const char *file_format, ...)
{
    FORMATTED(file, file_format);
    return keep(plan, read_file(plan, file));
}

const char *plan_folder_of(struct plan *plan, const char *file)
{
    return keep(plan, alloc_substring(file, (size_t)(basename(file) - file)));
}

const char *plan_name_of(struct plan *plan, const char *folder)
{
    const char *name = plan_find(plan, folder, "([^/]+)/\\z");
    return name ? name : plan->name;
}

const char *plan_owner_of(struct plan *plan, const char *file, const char *manifest)
{
    for (int length = (int)strlen(file); length >= 0; length--)
        if ((!length || file[length - 1] == '/') &&
            plan_has(plan, "%.*s%s", length, file, manifest))
            return plan_format(plan, "%.*s", length, file);
    return NULL;
}

bool plan_has(const struct plan *plan, const char *file_format, ...)
{
    FORMATTED(file, file_format);
    return string_list_find_sorted(&plan->files, file);
}

static bool mentions(const struct plan *plan, const char *file, const char *pattern)
{
    AUTO_FREE char *text = read_file(plan, file);
    return pattern_matches(text, "%s", pattern);
}

void plan_grep(const struct plan *plan, const char *paths, const char *text,
               struct string_list *found)
{
    AUTO(string_list) files = {0};
    pattern_filter(&plan->files, paths, &files);
    FOR_EACH (file, files.items, files.count)
        if (mentions(plan, *file, text))
            string_list_add(found, *file);
}

bool plan_any_mentions(const struct plan *plan, const struct string_list *files, const char *text)
{
    FOR_EACH (file, files->items, files->count)
        if (mentions(plan, *file, text))
            return true;
    return false;
}

struct candidate *plan_add(struct plan *plan, const char *name, const char *source,
                           const char *command)
{
    FOR_EACH (known, plan->candidates, plan->candidate_count)
        if (string_equal(known->command, command) && !known->cwd)
            return known;
    struct candidate *candidate = ARRAY_PUSH(plan->candidates, plan->candidate_count);
    *candidate = (struct candidate){keep(plan, alloc_string(name)),
                                    keep(plan, alloc_string(source)), .command = command};
    return candidate;
}

struct candidate *plan_add_stand_in(struct plan *plan, const char *command, const char *advice)
{
    struct candidate *candidate = plan_add(plan, plan->name, NULL, command);
    candidate->advice = advice;
    return candidate;
}

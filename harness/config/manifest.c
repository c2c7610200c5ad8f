#include "harness/config/manifest.h"

#include <string.h>

#include "core/base/text.h"

#define BLANKS " \t"

enum { MOST_INDIRECTIONS = 4 };

/* Without a BOM, carriage returns or comments. */
static void split_lines(struct string_list *lines, const char *text)
{
    text += string_starts_with(text, "\ufeff") ? 3 : 0;
    string_list_split(lines, text, strlen(text), '\n');
    FOR_EACH (line, lines->items, lines->count)
        (*line)[strcspn(*line, "#\r")] = '\0';
}

static const char *skip(const char *text, const char *characters)
{
    return text + strspn(text, characters);
}

static char *first_word(const char *text)
{
    text = skip(text, BLANKS "\"'");
    return alloc_substring(text, strcspn(text, BLANKS "\"';"));
}

/* What follows `name` and any of `signs` at the start of the line, or NULL. */
static const char *after(const char *line, const char *name, const char *signs)
{
    if (strncasecmp(line, name, strlen(name)) != 0)
        return NULL;
    const char *sign = skip(line + strlen(name), BLANKS);
    return strspn(sign, signs) ? skip(sign, signs) : NULL;
}

static char *toml_value(const struct string_list *lines, const char *table, const char *key)
{
    bool inside = false;
    FOR_EACH (each, lines->items, lines->count) {
        const char *line = skip(*each, BLANKS);
        if (line[0] == '[')
            inside = string_starts_with(line, table);
        else if (inside && after(line, key, "="))
            return first_word(after(line, key, "="));
    }
    return NULL;
}

char *manifest_cargo_program(const struct starter_project *project)
{
    AUTO(string_list) lines = {0};
    split_lines(&lines, project->manifest);
    char *name = toml_value(&lines, "[package]", "default-run");
    AUTO_FREE char *optional = toml_value(&lines, "[[bin]]", "required-features");
    if (!name && !optional)
        name = toml_value(&lines, "[[bin]]", "name");
    if (!name && !optional && string_list_contains(project->files, STARTER_RUST_MAIN))
        name = toml_value(&lines, "[package]", "name");
    return name;
}

char *manifest_go_program(const struct starter_project *project)
{
    if (!string_list_contains(project->files, "main.go"))
        return NULL;
    AUTO(string_list) lines = {0};
    split_lines(&lines, project->manifest);
    FOR_EACH (line, lines.items, lines.count) {
        if (!string_starts_with(*line, "module"))
            continue;
        AUTO_FREE char *path = first_word(*line + strlen("module"));
        char *slash = strrchr(path, '/');
        if (slash && slash[1] == 'v' && !*skip(slash + 2, "0123456789")) { /* as in tool/v2 */
            *slash = '\0';
            slash = strrchr(path, '/');
        }
        return alloc_string(slash ? slash + 1 : path);
    }
    return NULL;
}

/* Of the first call that is not indented, as one inside an if() would be. */
static char *cmake_first_argument(const struct string_list *lines, const char *command)
{
    FOR_EACH (line, lines->items, lines->count) {
        const char *arguments = after(*line, command, "(");
        if (!arguments || strstr(arguments, "IMPORTED") || strstr(arguments, "EXCLUDE_FROM_ALL"))
            continue;
        char *word = first_word(*skip(arguments, BLANKS) || !line[1] ? arguments : line[1]);
        word[strcspn(word, ")")] = '\0';
        return word;
    }
    return NULL;
}

char *manifest_cmake_program(const struct starter_project *project)
{
    static const char *const moves[] = {"OUTPUT_NAME", "OUTPUT_DIRECTORY", "OUTPUT_PATH"};
    FOR_EACH (move, moves, COUNT_OF(moves))
        if (strstr(project->manifest, *move))
            return NULL;
    AUTO(string_list) lines = {0};
    split_lines(&lines, project->manifest);
    AUTO_FREE char *target = cmake_first_argument(&lines, "add_executable");
    if (string_equal(target, "${PROJECT_NAME}") || string_equal(target, "${CMAKE_PROJECT_NAME}"))
        return cmake_first_argument(&lines, "project");
    return alloc_string(target);
}

/* The first word, with a leading $(VARIABLE) replaced by the first word of its value. */
static char *make_word(const struct string_list *lines, const char *text)
{
    char *word = first_word(text);
    for (int i = 0; i < MOST_INDIRECTIONS && word[0] == '$' && strspn(word + 1, "({"); i++) {
        AUTO_FREE char *name = alloc_substring(word + 2, strcspn(word + 2, ")}"));
        FOR_EACH (line, lines->items, lines->count) {
            if (!string_starts_with(*line, name) || !after(*line, name, ":?="))
                continue;
            AUTO_FREE char *value = first_word(after(*line, name, ":?="));
            alloc_replace(&word, alloc_format("%s%s", value, skip(word + 2 + strlen(name), ")}")));
            break;
        }
    }
    return word;
}

/* The rule for `target`, or for NULL the first one, which is what plain `make` builds. */
static char **make_rule(const struct string_list *lines, const char *target)
{
    FOR_EACH (line, lines->items, lines->count) {
        const char *sign = *line + strcspn(*line, ":=%");
        if (strchr("\t.", **line) || *sign != ':' || strchr(sign, '='))
            continue;
        AUTO_FREE char *targets = alloc_substring(*line, (size_t)(sign - *line));
        AUTO_FREE char *first = make_word(lines, targets);
        if (!target || string_equal(first, target))
            return line;
    }
    return NULL;
}

static bool recipe_links(const struct string_list *lines, char **rule, const char *target)
{
    char **end = lines->items + lines->count;
    for (char **line = rule; line < end && (line == rule || strchr("\t", **line)); line++) {
        const char *option = strstr(*line, " -o ");
        if (!option || strstr(*line, " -c ") || strstr(*line, " -shared"))
            continue;
        AUTO_FREE char *output = make_word(lines, option + strlen(" -o "));
        if (string_equal(output, "$@") || string_equal(output, target))
            return true;
    }
    return false;
}

char *manifest_make_program(const struct starter_project *project)
{
    AUTO(string_list) lines = {0};
    split_lines(&lines, project->manifest);
    char **rule = make_rule(&lines, NULL);
    if (!rule)
        return NULL;
    AUTO_FREE char *targets = alloc_substring(*rule, strcspn(*rule, ":"));
    AUTO_FREE char *target = make_word(&lines, targets);
    /* From a goal such as `all` down to its first prerequisite. A suffix means a library, an
     * object or a document. */
    for (int i = 0; i < MOST_INDIRECTIONS && !strchr(target, '.'); i++) {
        AUTO_FREE char *source = alloc_format("%s.c", target);
        bool has_recipe = rule && rule + 1 < lines.items + lines.count && rule[1][0] == '\t';
        bool built_in_rule_links = !has_recipe && string_list_contains(project->files, source);
        if (built_in_rule_links || (rule && recipe_links(&lines, rule, target)))
            return alloc_string(target);
        if (!rule)
            break;
        alloc_replace(&target, make_word(&lines, skip(strchr(*rule, ':'), ":")));
        rule = make_rule(&lines, target);
    }
    return NULL;
}

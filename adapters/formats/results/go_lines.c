#include "adapters/formats/results/go_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/results/reported.h"

#define BLANKS " \t"
#define PREFIX "Benchmark"
#define FAILED "--- FAIL: "

struct go_lines go_lines_of(const struct text *content)
{
    return (struct go_lines){.lines = lines_of(content)};
}

static void set_text(struct text *text, const char *start, size_t length)
{
    text_truncate(text, 0);
    text_append_bytes(text, start, length);
}

static void split_words(struct go_lines *go, const char *text)
{
    string_list_release(&go->words);
    for (size_t length; (length = strcspn(text += strspn(text, BLANKS), BLANKS)); text += length)
        string_list_add_owned(&go->words, alloc_substring(text, length));
}

/* What follows a count of iterations, or NULL. */
static const char *after_iterations(const char *text)
{
    text += strspn(text, BLANKS);
    size_t digits = strspn(text, "0123456789");
    return digits && strchr(BLANKS, text[digits]) ? text + digits : NULL;
}

static bool is_number(const char *word)
{
    char *end;
    (void)strtod(word, &end);
    return !*end;
}

static bool take_values(struct go_lines *go, const char *text)
{
    split_words(go, text);
    for (size_t i = 0; i < go->words.count; i++)
        if (is_number(go->words.items[i]) == (i % 2 == 1))
            return false;
    return go->words.count && go->words.count % 2 == 0;
}

/* A benchmark's own output, if it lacks a line end, runs into its name or into its iterations. A
 * result is then known by how go prints it: the iterations, a tab, and nanoseconds. */
static bool take_values_after_output(struct go_lines *go, const char *text)
{
    if (strstr(text, PREFIX))
        return false; /* the values would be that one's */
    const char *unit = strstr(text, " ns/op");
    const char *tab = unit ? memrchr(text, '\t', (size_t)(unit - text)) : NULL;
    return tab && tab > text && isdigit((unsigned char)tab[-1]) && take_values(go, tab);
}

static const char *name_after_output(struct go_lines *go, const char *line)
{
    const char *name = strstr(line, PREFIX);
    if (!name || name == line || *line == '#' || isblank((unsigned char)name[-1]))
        return NULL;
    const char *end = name + strcspn(name, BLANKS);
    return end[strspn(end, " ")] == '\t' && take_values_after_output(go, end) ? name : NULL;
}

static bool take_setting(struct go_lines *go, const char *line)
{
    size_t length = strcspn(line, ":" BLANKS);
    if (!islower((unsigned char)*line) || line[length] != ':' || !strchr(BLANKS, line[length + 1]))
        return false;
    for (size_t i = 0; i < length; i++)
        if (isupper((unsigned char)line[i]))
            return false;
    set_text(&go->name, line, length);
    go->rest = line + length + 1 + strspn(line + length + 1, BLANKS);
    return true;
}

static enum go_line settle(struct go_lines *go, enum go_line kind, const char *why)
{
    set_text(&go->name, go->awaited.data, go->awaited.length);
    text_truncate(&go->awaited, 0);
    go->promised = false;
    go->rest = why;
    return kind;
}

static enum go_line give_up(struct go_lines *go)
{
    return settle(go, GO_FAILURE, REPORTED_NO_RESULT);
}

/* These give GO_END for a line that means nothing, or nothing yet. */
static enum go_line take_named_line(struct go_lines *go, const char *line)
{
    size_t length = strcspn(line, BLANKS);
    const char *rest = line + length + strspn(line + length, " ");
    const char *values = after_iterations(rest);
    bool whole = (values && take_values(go, values)) ||
                 (*rest == '\t' && take_values_after_output(go, rest));
    /* go test has no name such as "Benchmarking", but other tools do. */
    if (!whole &&
        (islower((unsigned char)line[strlen(PREFIX)]) || (*rest && *rest != '\t' && !values)))
        return GO_END;
    if (go->promised &&
        (length != go->awaited.length || memcmp(line, go->awaited.data, length) != 0)) {
        go->again = true;
        return give_up(go);
    }
    set_text(&go->awaited, line, length);
    if (whole)
        return settle(go, GO_RESULT, NULL);
    if (strstr(rest, FAILED))
        return settle(go, GO_FAILURE, "go test says FAIL");
    if (strstr(rest, "--- SKIP: "))
        return settle(go, GO_END, NULL);
    /* A log's line may start with a number too, but hardly with two. */
    if (values && (go->lines.unended || (go->words.count && is_number(go->words.items[0]))))
        return GO_DAMAGED;
    go->promised = *rest == '\t';
    return GO_END;
}

static enum go_line take_failure(struct go_lines *go, const char *name)
{
    size_t length = strcspn(name, BLANKS);
    /* The line that began may have the same name with its -N. */
    if (!go->promised || strncmp(go->awaited.data, name, length) != 0)
        set_text(&go->awaited, name, length);
    return settle(go, GO_FAILURE, "go test says FAIL");
}

static enum go_line take_line(struct go_lines *go, const char *line)
{
    const char *unindented = line + strspn(line, BLANKS);
    const char *name = name_after_output(go, unindented);
    name = name ? name : unindented;
    if (string_starts_with(name, PREFIX))
        return take_named_line(go, name);
    if (string_starts_with(unindented, FAILED PREFIX))
        return take_failure(go, unindented + strlen(FAILED));
    if (string_starts_with(unindented, "--- SKIP: "))
        return settle(go, GO_END, NULL);
    const char *values = go->awaited.length && strchr(line, '\t') ? after_iterations(line) : NULL;
    if ((values && take_values(go, values)) || (go->promised && take_values_after_output(go, line)))
        return settle(go, GO_RESULT, NULL);
    if (string_starts_with(line, "Unit ")) {
        const char *unit = line + strlen("Unit") + strspn(line + strlen("Unit"), BLANKS);
        set_text(&go->name, unit, strcspn(unit, BLANKS));
        split_words(go, unit + go->name.length);
        return GO_UNIT;
    }
    if (go->promised && string_starts_with(line, "pkg: ")) {
        go->again = true;
        return give_up(go);
    }
    return !go->promised && take_setting(go, line) ? GO_SETTING : GO_END;
}

/* It has a time per operation, or a name and a number that are not a benchmark's own output. */
static bool resembles_result(struct go_lines *go, const char *line)
{
    bool resembles = strstr(line, " ns/op") && !strstr(line, ".go:");
    set_text(&go->name, "", 0);
    for (const char *name = line; (name = strstr(name, PREFIX));) {
        size_t length = strcspn(name, BLANKS);
        const char *number = name + length + strspn(name + length, BLANKS);
        size_t digits = strspn(number, "0123456789,.");
        const char *value = number + digits + strspn(number + digits, BLANKS);
        bool lower = islower((unsigned char)name[strlen(PREFIX)]) || length == strlen(PREFIX);
        if (isdigit((unsigned char)*number)) {
            set_text(&go->name, name, length);
            resembles |= isdigit((unsigned char)*value) || (!go->promised && !lower);
        }
        name += length;
    }
    return resembles;
}

enum go_line go_lines_next(struct go_lines *go)
{
    while (go->again || lines_next(&go->lines)) {
        go->again = false;
        enum go_line kind = take_line(go, text_string(&go->lines.line));
        if (kind != GO_END)
            return kind;
        if (resembles_result(go, text_string(&go->lines.line)))
            return GO_UNREAD;
    }
    return go->promised ? give_up(go) : GO_END;
}

void go_lines_release(struct go_lines *go)
{
    lines_release(&go->lines);
    text_release(&go->name);
    text_release(&go->awaited);
    string_list_release(&go->words);
}

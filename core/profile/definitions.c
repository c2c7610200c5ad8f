#include "core/profile/definitions.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "core/base/text.h"
#include "core/profile/function_name.h"

enum { DEEPEST = 32, MOST_HEADING = 200, MOST_PARAMETER_BYTES = 2000, TAB_WIDTH = 8 };

/* Each list has a space at both ends. */
#define DEFINING_WORDS " def fn fun func function proc sub "
#define DECORATING_WORDS " __attribute__ __declspec alignas decltype extern func pragma pub "
#define STATEMENT_WORDS                                                                            \
    " await case catch class defer do elif else for foreach go if import match new return switch " \
    "throw while with yield "

struct word {
    const char *start;
    size_t length;
};

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (character & 0x80);
}

static struct word word_at(const char *at)
{
    struct word word = {at, 0};
    while (is_in_word(at[word.length]))
        word.length++;
    return word;
}

static bool is_among(struct word word, const char *list)
{
    for (const char *at = list; word.length && *at; at++)
        if (*at == ' ' && strncmp(at + 1, word.start, word.length) == 0 &&
            at[word.length + 1] == ' ')
            return true;
    return false;
}

/* How a declaration starts, be it a line of source or a demangled name. */
struct declarator {
    struct word name;
    struct word qualifier;
    bool has_keyword;
    const char *end; /* at its parameters, its value, its type, its body, or the end of the line */
};

static struct declarator read_declarator(const char *text)
{
    struct declarator found = {.name = {text, 0}, .end = text};
    bool takes_parameters = false;
    size_t depth = 0;
    for (const char *at = text; *(found.end = at) && *at != '\n'; at++) {
        if (string_starts_with(at, "::") || string_starts_with(at, "->")) {
            takes_parameters &= depth > 0;
            at++;
        } else if (!depth && is_in_word(*at)) {
            bool joined = at > text && (at[-1] == ':' || at[-1] == '.');
            found.has_keyword |=
                is_among(found.name, DEFINING_WORDS) && found.name.start[found.name.length] == ' ';
            found.qualifier = joined ? found.name : (struct word){0};
            found.name = word_at(at);
            takes_parameters =
                !is_among(found.name, DECORATING_WORDS) && !(at > text && at[-1] == '@');
            at += found.name.length - 1;
        } else if (!depth && (strchr("=;:{", *at) || (*at == '(' && takes_parameters))) {
            break;
        } else if (strchr("(<[", *at)) {
            depth++;
        } else if (strchr(")>]", *at)) {
            depth -= depth > 0;
        } else if (!depth && *at != ' ') {
            takes_parameters = false;
        }
    }
    return found;
}

/* Whether the parameters that start here are followed by a body, and so are no call's. */
static bool has_body(const char *parameters)
{
    const char *at = parameters;
    for (size_t depth = 0; at == parameters || depth; at++) {
        if (!*at || at - parameters > MOST_PARAMETER_BYTES)
            return false;
        depth = *at == '(' ? depth + 1 : depth - (*at == ')');
    }
    at += strspn(at, " \t");
    if (*at && strchr(").,", *at))
        return false;
    at += strcspn(at, "{;\n");
    if (*at != '\n')
        return *at == '{';
    at += strspn(at, " \t\r\n");
    return *at == '{' || *at == ':' || is_among(word_at(at), " throws where ");
}

static bool line_has(const char *line, char character)
{
    return memchr(line, character, strcspn(line, "\n")) != NULL;
}

static bool defines(const char *line, size_t indent, const struct declarator *declarator)
{
    if (!declarator->name.length || strchr("}.&|!(?:+-\"'", *line) ||
        is_among(word_at(line), STATEMENT_WORDS))
        return false;
    if (declarator->has_keyword || *declarator->end == '(')
        return declarator->has_keyword || has_body(declarator->end);
    /* Data, or a function that is assigned to a name. */
    return !indent && (line_has(declarator->end, '=') ||
                       (*declarator->end == ';' && declarator->end[-1] == ']'));
}

/* The lines that enclose the one at hand: each is indented less than the next. */
struct outline {
    struct heading {
        const char *text;
        size_t indent;
        size_t definition; /* or SIZE_MAX */
    } headings[DEEPEST];
    size_t depth;
};

static char *scope_of(const struct outline *outline, const struct declarator *declarator)
{
    if (outline->depth == 1 && !declarator->qualifier.length)
        return NULL;
    struct text scope = {0};
    FOR_EACH (heading, outline->headings, outline->depth) {
        size_t length = strnlen(heading->text, MOST_HEADING);
        const char *end = memchr(heading->text, '\n', length);
        text_printf(&scope, "%.*s\n", (int)(end ? (size_t)(end - heading->text) : length),
                    heading->text);
    }
    return text_take(&scope);
}

static void take_line(struct outline *outline, const char *line, size_t indent, unsigned number,
                      struct definitions *definitions)
{
    bool goes_on = strchr("{})]", *line) || is_among(word_at(line), " end where ");
    while (outline->depth && outline->headings[outline->depth - 1].indent >= indent + goes_on)
        outline->depth--;
    FOR_EACH (heading, outline->headings, outline->depth)
        if (heading->definition < definitions->count)
            definitions->items[heading->definition].last_line = number;
    if (goes_on || outline->depth == DEEPEST)
        return;
    struct declarator declarator = read_declarator(line);
    bool is_definition = defines(line, indent, &declarator);
    outline->headings[outline->depth++] =
        (struct heading){line, indent, is_definition ? definitions->count : SIZE_MAX};
    if (is_definition)
        *ARRAY_PUSH(definitions->items, definitions->count) =
            (struct definition){alloc_substring(declarator.name.start, declarator.name.length),
                                scope_of(outline, &declarator), number, number};
}

/* Comments, directives and labels may be indented in any way. */
static bool is_aside(const char *line)
{
    const char *after = line + word_at(line).length;
    return !*line || strchr("#\r\n", *line) || string_starts_with(line, "//") ||
           string_starts_with(line, "/*") || (*after == ':' && strchr("\r\n", after[1]));
}

void definitions_find(const char *source, struct definitions *definitions)
{
    struct outline outline = {0};
    const char *line = source + (string_starts_with(source, "\xef\xbb\xbf") ? 3 : 0);
    const char *comment_end = line;
    for (unsigned number = 1; *line; number++) {
        size_t indent = 0;
        for (; *line == ' ' || *line == '\t'; line++)
            indent += *line == '\t' ? TAB_WIDTH - indent % TAB_WIDTH : 1;
        if (line >= comment_end && string_starts_with(line, "/*")) {
            const char *end = strstr(line + 2, "*/");
            comment_end = end ? end + 2 : line + strlen(line);
        }
        if (line >= comment_end && !is_aside(line))
            take_line(&outline, line, indent, number, definitions);
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
}

const struct definition *definitions_at(const struct definitions *definitions, unsigned line)
{
    size_t past =
        PARTITION_POINT(at, definitions->count, definitions->items[at].first_line <= line);
    while (past-- > 0)
        if (definitions->items[past].last_line >= line)
            return &definitions->items[past];
    return NULL;
}

void definitions_release(struct definitions *definitions)
{
    FOR_EACH (definition, definitions->items, definitions->count)
        FREE_EACH(definition->name, definition->scope);
    free(definitions->items);
    *definitions = (struct definitions){0};
}

struct source_name source_name_of(const char *function)
{
    AUTO_FREE char *stable = function_name_stable(function); /* or f.isra.0 would be `0` */
    struct declarator found = read_declarator(string_or_empty(stable));
    struct word qualifier = found.qualifier;
    /* A module's name, which is seldom capitalised, stands nowhere near the definition. */
    bool is_class = qualifier.length && isupper((unsigned char)*qualifier.start);
    return (struct source_name){alloc_substring(found.name.start, found.name.length),
                                is_class ? alloc_substring(qualifier.start, qualifier.length)
                                         : NULL};
}

bool source_name_is_of(const struct source_name *name, const struct definition *definition)
{
    return string_equal(name->name, definition->name) &&
           (!name->owner || !definition->scope || strstr(definition->scope, name->owner));
}

bool source_name_is_called(const struct source_name *name, const char *text)
{
    for (const char *at = text; *name->name && (at = strstr(at, name->name)); at++) {
        const char *after = at + strlen(name->name);
        if ((at == text || !is_in_word(at[-1])) && after[strspn(after, " ")] == '(')
            return true;
    }
    return false;
}

void source_name_release(struct source_name *name)
{
    FREE_EACH(name->name, name->owner);
}

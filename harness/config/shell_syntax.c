#include "harness/config/shell_syntax.h"

#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/string_list.h"
#include "core/base/text.h"

#define WORD_ENDS " \t\n;&|()<>"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define GLOBS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { MOST_DEPTH = 100, GLIMPSE_BYTES = 200, MOST_FUNCTIONS = 256 };

/* Commands whose status is an answer, as in `[ -f x ] && rm x`. */
static const char *const *const questions =
    GLOBS("[[] *", "[[][[] *", "test *", "command -v *", "type *", "which *", "hash *", "grep -q*",
          "grep -[[:alpha:]]q*", "grep -[[:alpha:]] -q*", "grep --quiet *", "cmp -s *", "pgrep *");
static const char *const *const early_readers =
    GLOBS("head*", "grep* -q*", "grep -[[:alpha:]]q*", "grep* -m*", "sed *q*", "awk *exit*",
          "read *", "dd *count=*");
/* These end by SIGPIPE, so what they print need not be read. */
static const char *const *const plain_filters = GLOBS("sort", "sort *", "tr *", "cut *", "uniq*");
/* Handlers after || that fail in their turn. */
static const char *const *const refusals = GLOBS("exit", "false", "*exit [1-9$]*");

struct parser {
    char *script;
    char *at;
    char *token_end;                   /* of the last word or bracket */
    struct string_list here_documents; /* those that the next line starts, as written after << */
    size_t depth;
    bool failed;
    bool waits; /* there is a `wait` with no operand */
    struct shell_outline *outline;
};

static bool read_list(struct parser *parser);

static void add_part(struct parser *parser, enum shell_part_kind kind, const char *start,
                     const char *end)
{
    *ARRAY_PUSH(parser->outline->parts, parser->outline->count) = (struct shell_part){
        kind, (size_t)(start - parser->script), (size_t)(end - parser->script), HANDLING_NONE};
}

static void handle_parts(struct shell_outline *outline, size_t first, size_t end,
                         enum shell_handling handling)
{
    for (size_t i = first; i < end; i++)
        if (outline->parts[i].handling < handling)
            outline->parts[i].handling = handling;
}

static void handle_since(struct parser *parser, size_t first, enum shell_handling handling)
{
    handle_parts(parser->outline, first, parser->outline->count, handling);
}

static bool looks_like(const char *start, const char *end, const char *const *globs)
{
    size_t length = end > start ? (size_t)(end - start) : 0;
    AUTO_FREE char *text = alloc_substring(start, length < GLIMPSE_BYTES ? length : GLIMPSE_BYTES);
    while (*globs && fnmatch(*globs, text, 0) != 0)
        globs++;
    return *globs != NULL;
}

static bool goes_on(const struct parser *parser)
{
    return *parser->at && !parser->failed;
}

static bool take(struct parser *parser, const char *token)
{
    if (!string_starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    parser->failed |= !take(parser, token);
    parser->token_end = parser->at;
}

static void skip_blanks(struct parser *parser)
{
    while (take(parser, " ") || take(parser, "\t") || take(parser, "\\\n"))
        continue;
    if (*parser->at == '#')
        parser->at = strchrnul(parser->at, '\n');
}

static void read_piece(struct parser *parser, bool quoted);

/* Text in which only $, ` and \ are special. If it is not understood, it is left as it is. */
static void read_expansions(const struct parser *outer, char *start, char *end)
{
    struct parser parser = {outer->script, start, start, .depth = outer->depth,
                            .outline = outer->outline};
    size_t first = parser.outline->count;
    char held = *end;
    *end = '\0';
    for (parser.at += strcspn(parser.at, "$`\\"); goes_on(&parser);
         parser.at += strcspn(parser.at, "$`\\"))
        read_piece(&parser, true);
    *end = held;
    if (parser.failed)
        parser.outline->count = first;
}

static void read_here_document(struct parser *parser, const char *opener)
{
    bool strips = *opener == '-';
    AUTO(text) delimiter = {0};
    for (const char *at = opener + strips + strspn(opener + strips, " \t"); *at; at++)
        if (!strchr("'\"\\", *at))
            text_append_char(&delimiter, *at);
    char *start = parser->at;
    char *end = start;
    for (bool last = false; !last && *parser->at; take(parser, "\n")) {
        if (strips)
            parser->at += strspn(parser->at, "\t");
        size_t length = strcspn(parser->at, "\n");
        last =
            length == delimiter.length && string_starts_with(parser->at, text_string(&delimiter));
        parser->at += length;
        end = last ? end : parser->at;
    }
    if (!strpbrk(opener, "'\"\\"))
        read_expansions(parser, start, end);
}

static void skip_lines(struct parser *parser)
{
    for (skip_blanks(parser); take(parser, "\n"); skip_blanks(parser)) {
        FOR_EACH (opener, parser->here_documents.items, parser->here_documents.count)
            read_here_document(parser, *opener);
        string_list_release(&parser->here_documents);
    }
}

static bool at_keyword(const struct parser *parser, const char *keyword)
{
    return string_starts_with(parser->at, keyword) &&
           strchr(WORD_ENDS, parser->at[strlen(keyword)]);
}

static bool take_keyword(struct parser *parser, const char *keyword)
{
    skip_blanks(parser);
    if (!at_keyword(parser, keyword))
        return false;
    expect(parser, keyword);
    return true;
}

/* Arithmetic, and bash's arrays and <(...), where /bin/sh is bash. */
static void skip_parentheses(struct parser *parser)
{
    size_t open = 0;
    do {
        open += *parser->at == '(';
        open -= *parser->at == ')';
    } while (*++parser->at && open);
    parser->failed |= open > 0;
    parser->token_end = parser->at;
}

static void read_substitution(struct parser *parser)
{
    struct string_list outer = parser->here_documents;
    parser->here_documents = (struct string_list){0};
    skip_lines(parser);
    const char *start = parser->at;
    if (read_list(parser) && *start != '<')
        add_part(parser, PART_SUBSTITUTION, start, parser->token_end);
    string_list_release(&parser->here_documents);
    parser->here_documents = outer;
}

static void read_backquoted(struct parser *parser)
{
    char *end = parser->at;
    bool escapes = false; /* then what the shell parses is not what is written */
    for (; *end && *end != '`'; end += *end == '\\' && end[1] ? 2 : 1)
        escapes |= *end == '\\';
    if (*end && !escapes) {
        *end = '\0';
        read_substitution(parser);
        *end = '`';
    } else {
        parser->at = end;
    }
    expect(parser, "`");
}

static void read_pieces_until(struct parser *parser, const char *closer, bool quoted)
{
    parser->failed |= ++parser->depth > MOST_DEPTH;
    while (goes_on(parser) && *parser->at != *closer)
        read_piece(parser, quoted);
    parser->depth--;
    expect(parser, closer);
}

static void read_piece(struct parser *parser, bool quoted)
{
    if (!quoted && take(parser, "'")) {
        parser->at = strchrnul(parser->at, '\'');
        expect(parser, "'");
    } else if (take(parser, "\"")) {
        read_pieces_until(parser, "\"", true);
    } else if (take(parser, "${")) {
        read_pieces_until(parser, "}", quoted);
    } else if (take(parser, "`")) {
        read_backquoted(parser);
    } else if (string_starts_with(parser->at, "$((")) {
        parser->at++;
        skip_parentheses(parser);
    } else if (take(parser, "$(")) {
        read_substitution(parser);
        expect(parser, ")");
    } else if (!take(parser, "$$")) {
        parser->at += *parser->at == '\\' && parser->at[1] ? 2 : 1;
    }
}

static bool read_word(struct parser *parser)
{
    skip_blanks(parser);
    const char *start = parser->at;
    while (goes_on(parser) && !strchr(WORD_ENDS, *parser->at))
        read_piece(parser, false);
    if (parser->at > start)
        parser->token_end = parser->at;
    return parser->at > start;
}

static bool read_redirection(struct parser *parser)
{
    skip_blanks(parser);
    char *sign = parser->at + strspn(parser->at, "0123456789");
    sign += string_starts_with(sign, "&>");
    size_t length = strspn(sign, "<>");
    if (!length)
        return false;
    bool here = length == 2 && string_starts_with(sign, "<<");
    parser->at = sign + length;
    if (here)
        take(parser, "-");
    if (!take(parser, "&"))
        take(parser, "|");
    skip_blanks(parser);
    if (*parser->at == '(')
        skip_parentheses(parser);
    else if (!read_word(parser))
        parser->failed = true;
    if (here)
        string_list_add_owned(&parser->here_documents,
                              alloc_substring(sign + length, (size_t)(parser->at - sign) - length));
    return !parser->failed;
}

static void read_condition(struct parser *parser)
{
    size_t first = parser->outline->count;
    read_list(parser);
    handle_since(parser, first, HANDLING_ALL);
}

static void read_block(struct parser *parser, const char *opener, const char *closer)
{
    expect(parser, opener);
    read_list(parser);
    expect(parser, closer);
}

static void read_if(struct parser *parser)
{
    do {
        read_condition(parser);
        expect(parser, "then");
        read_list(parser);
    } while (!parser->failed && take_keyword(parser, "elif"));
    if (take_keyword(parser, "else"))
        read_list(parser);
    expect(parser, "fi");
}

static void read_for(struct parser *parser)
{
    read_word(parser);
    if (*parser->at == '(')
        skip_parentheses(parser);
    skip_lines(parser);
    if (take_keyword(parser, "in"))
        while (read_word(parser))
            continue;
    take(parser, ";");
    skip_lines(parser);
    read_block(parser, "do", "done");
}

static void read_case(struct parser *parser)
{
    read_word(parser);
    skip_lines(parser);
    expect(parser, "in");
    for (skip_lines(parser); !parser->failed && !take_keyword(parser, "esac"); skip_lines(parser)) {
        take(parser, "(");
        while (read_word(parser) || take(parser, "|"))
            continue;
        expect(parser, ")");
        read_list(parser);
        parser->at += strspn(parser->at, ";&");
    }
}

static bool read_compound(struct parser *parser)
{
    if (string_starts_with(parser->at, "((")) {
        skip_parentheses(parser);
    } else if (*parser->at == '(') {
        read_block(parser, "(", ")");
    } else if (at_keyword(parser, "{")) {
        read_block(parser, "{", "}");
    } else if (take_keyword(parser, "if")) {
        read_if(parser);
    } else if (take_keyword(parser, "while") || take_keyword(parser, "until")) {
        read_condition(parser);
        read_block(parser, "do", "done");
    } else if (take_keyword(parser, "for")) {
        read_for(parser);
    } else if (take_keyword(parser, "case")) {
        read_case(parser);
    } else {
        return false;
    }
    parser->outline->sequence = true;
    while (read_redirection(parser))
        continue;
    return true;
}

static bool read_function(struct parser *parser)
{
    char *start = parser->at;
    bool announced = take_keyword(parser, "function");
    skip_blanks(parser);
    const char *name = parser->at;
    parser->at += strspn(name, NAME_CHARACTERS);
    skip_blanks(parser);
    if (!take(parser, "(") && !announced) {
        parser->at = start;
        return false;
    }
    skip_blanks(parser);
    take(parser, ")");
    skip_lines(parser);
    parser->failed |= !read_compound(parser);
    add_part(parser, PART_FUNCTION, name, parser->token_end);
    return true;
}

static void read_simple_command(struct parser *parser)
{
    struct shell_outline *outline = parser->outline;
    const char *start = parser->at;
    size_t first = outline->count;
    if (take_keyword(parser, "[[")) {
        while (goes_on(parser) && !take_keyword(parser, "]]"))
            if (!read_word(parser) && *parser->at)
                parser->at++;
    }
    bool named = parser->at > start;
    bool has_operand = false;
    while (!parser->failed) {
        if (read_redirection(parser))
            continue;
        const char *word = parser->at;
        if (!read_word(parser))
            break;
        if (*parser->at == '(' && parser->at[-1] == '=')
            skip_parentheses(parser);
        has_operand |= named;
        if (!named && word[strspn(word, NAME_CHARACTERS)] != '=') {
            named = true;
            add_part(parser, PART_CALL, word, parser->at);
        }
    }
    parser->failed |= parser->at == start;
    if (!named && outline->count > first &&
        outline->parts[outline->count - 1].kind == PART_SUBSTITUTION)
        outline->parts[outline->count - 1].kind = PART_ASSIGNED;
    if (has_operand && looks_like(start, parser->token_end, GLOBS("exec *$(*", "exec *`*")))
        add_part(parser, PART_EXEC, start, parser->token_end);
    if (has_operand && looks_like(start, parser->token_end, GLOBS("wait [!-]*")))
        add_part(parser, PART_WAIT, start, parser->token_end);
    if (looks_like(start, parser->token_end, questions))
        handle_since(parser, first, HANDLING_ALL);
    parser->waits |= looks_like(start, parser->token_end, GLOBS("wait"));
}

/* Says whether it is a lone question. */
static bool read_pipeline(struct parser *parser)
{
    struct shell_outline *outline = parser->outline;
    size_t first = outline->count;
    bool negated = take_keyword(parser, "!");
    AUTO_FREE size_t *simple_writers = NULL;
    size_t uncut = 0;
    for (bool alone = true;; alone = false) {
        skip_lines(parser);
        const char *start = parser->at;
        size_t documents = parser->here_documents.count;
        bool simple = !read_compound(parser) && !read_function(parser);
        if (simple)
            read_simple_command(parser);
        if (uncut && looks_like(start, parser->token_end, early_readers))
            while (uncut)
                outline->parts[simple_writers[--uncut]].kind = PART_CUT_WRITER;
        if (parser->failed || string_starts_with(parser->at, "||") || !take(parser, "|")) {
            handle_since(parser, first, negated ? HANDLING_ALL : HANDLING_NONE);
            return negated || (alone && looks_like(start, parser->token_end, questions));
        }
        take(parser, "&");
        if (simple && documents == parser->here_documents.count &&
            !looks_like(start, parser->token_end, plain_filters))
            *ARRAY_PUSH(simple_writers, uncut) = outline->count;
        add_part(parser, PART_WRITER, start, parser->token_end);
    }
}

static void read_chain(struct parser *parser)
{
    size_t first = parser->outline->count;
    for (bool asking = read_pipeline(parser); !parser->failed;) {
        size_t end = parser->outline->count;
        if (take(parser, "&&")) {
            if (!asking)
                add_part(parser, PART_AND, parser->at - 2, parser->at);
            skip_lines(parser);
            asking &= read_pipeline(parser);
        } else if (take(parser, "||")) {
            skip_lines(parser);
            const char *handler = parser->at;
            asking &= read_pipeline(parser);
            bool refuses = looks_like(handler, parser->token_end, refusals);
            handle_parts(parser->outline, first, end, refuses ? HANDLING_STATUS : HANDLING_ALL);
            first = end;
        } else {
            break;
        }
    }
}

static bool at_list_end(const struct parser *parser)
{
    static const char *const closers[] = {"then", "elif", "else", "fi", "do", "done", "esac", "}"};
    FOR_EACH (closer, closers, COUNT_OF(closers))
        if (at_keyword(parser, *closer))
            return true;
    return !goes_on(parser) || strchr(");", *parser->at);
}

/* To print a status is not to act on it. */
static bool takes_status(const char *command)
{
    const char *end = command + strcspn(command, ";\n");
    return memmem(command, (size_t)(end - command), "$?", 2) &&
           !looks_like(command, end, GLOBS("echo *", "printf *"));
}

/* Says whether it ends in a command that is waited for. */
static bool read_list(struct parser *parser)
{
    struct shell_outline *outline = parser->outline;
    parser->failed |= ++parser->depth > MOST_DEPTH;
    bool foreground = false;
    for (skip_lines(parser); !at_list_end(parser);) {
        const char *start = parser->at;
        size_t first = outline->count;
        if (parser->depth == 1)
            outline->last_start = (size_t)(start - parser->script);
        read_chain(parser);
        foreground = !take(parser, "&");
        if (!foreground) {
            add_part(parser, PART_JOB, start, parser->token_end);
        } else if (*parser->at == ';' && !strchr(";&", parser->at[1] ? parser->at[1] : ' ')) {
            parser->at++;
        }
        skip_lines(parser);
        if (at_list_end(parser))
            break;
        outline->sequence = true;
        if (foreground && takes_status(parser->at)) {
            handle_since(parser, first, HANDLING_STATUS);
            add_part(parser, PART_INSPECTED, start, parser->token_end);
        }
    }
    parser->depth--;
    return foreground;
}

static bool is_called_in_condition(const struct shell_outline *outline, const char *script,
                                   const struct shell_part *function)
{
    const char *name = script + function->start;
    size_t length = strspn(name, NAME_CHARACTERS);
    FOR_EACH (part, outline->parts, outline->count)
        if (part->kind == PART_CALL && part->handling != HANDLING_NONE &&
            part->end - part->start == length && !memcmp(script + part->start, name, length))
            return true;
    return false;
}

/* A function mostly calls those defined before it, so the last comes first. */
static void handle_functions(struct shell_outline *outline, const char *script)
{
    size_t functions = 0;
    for (size_t i = outline->count; i-- > 0 && functions < MOST_FUNCTIONS;) {
        const struct shell_part *function = &outline->parts[i];
        functions += function->kind == PART_FUNCTION;
        if (function->kind != PART_FUNCTION || !is_called_in_condition(outline, script, function))
            continue;
        /* The other parts follow `set -e`, which the shell suspends for such a call alone. */
        for (size_t inner = i; inner-- > 0 && outline->parts[inner].start >= function->start;)
            if (outline->parts[inner].kind != PART_WRITER && outline->parts[inner].kind != PART_AND)
                outline->parts[inner].handling = HANDLING_ALL;
    }
}

static void leave_jobs_alone(struct shell_outline *outline)
{
    size_t job_start = SIZE_MAX;
    for (size_t i = outline->count; i-- > 0;) {
        struct shell_part *part = &outline->parts[i];
        if (part->start < job_start)
            job_start = part->kind == PART_JOB ? part->start : SIZE_MAX;
        if (job_start != SIZE_MAX)
            part->handling = HANDLING_ALL;
    }
}

bool shell_outline_read(struct shell_outline *outline, const char *script)
{
    AUTO_FREE char *copy = alloc_string(script);
    struct parser parser = {copy, copy, copy, .outline = outline};
    read_list(&parser);
    string_list_release(&parser.here_documents);
    if (parser.failed || *parser.at) {
        shell_outline_release(outline);
        return false;
    }
    /* A script that tracks its jobs needs their own process ids, and may end them on purpose. */
    if (!parser.waits || strstr(script, "$!") || strstr(script, "kill"))
        leave_jobs_alone(outline);
    handle_functions(outline, script);
    return true;
}

void shell_outline_release(struct shell_outline *outline)
{
    free(outline->parts);
    *outline = (struct shell_outline){0};
}

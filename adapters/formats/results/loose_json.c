#include "adapters/formats/results/loose_json.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "adapters/formats/input.h"
#include "adapters/formats/results/distinct_names.h"
#include "adapters/formats/results/numeral.h"

#define SCRIPT_START "window.BENCHMARK_DATA"
#define BLANKS " \t\r\n"

static const size_t LOAD_FLAGS = JSON_DECODE_INT_AS_REAL;

static size_t non_finite_length(const char *text)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    size_t sign = *text == '-' || *text == '+';
    if (isalpha((unsigned char)text[sign]))
        FOR_EACH (word, words, COUNT_OF(words))
            if (!strncasecmp(text + sign, *word, strlen(*word)))
                return sign + strlen(*word);
    return 0;
}

static size_t string_length(const char *quote)
{
    const char *end = quote + 1;
    while (*(end += strcspn(end, "\"\\")) == '\\')
        end += end[1] ? 2 : 1;
    return (size_t)(end - quote) + (*end != '\0');
}

static void repair(const char *text, bool decimal_commas, struct text *out)
{
    for (const char *at = text; *at;) {
        size_t length = non_finite_length(at);
        if (length) {
            text_append(out, "null");
        } else if (decimal_commas && *at == ',' && at > text && isdigit((unsigned char)at[-1]) &&
                   isdigit((unsigned char)at[1])) {
            text_append_char(out, '.');
            length = 1;
        } else {
            length = *at == '"' ? string_length(at) : 1 + strcspn(at + 1, "\",-iInN");
            text_append_bytes(out, at, length);
        }
        at += length;
    }
}

/* A parser would keep only the last of the members that have one key. */
static void separate_keys(const char *text, struct string_list *notes, struct text *out)
{
    AUTO_FREE struct distinct_names *open = alloc_zeroed(JSON_PARSER_MAX_DEPTH, sizeof *open);
    size_t depth = 0;
    for (size_t at = 0, length; text[at]; at += length) {
        length = text[at] == '"' ? string_length(text + at) : 1;
        depth += text[at] == '{' && depth < JSON_PARSER_MAX_DEPTH;
        if (text[at] == '}' && depth)
            distinct_names_release(&open[--depth]);
        const char *after = text + at + length;
        if (length == 1 || !depth || after[strspn(after, BLANKS)] != ':') {
            text_append_bytes(out, text + at, length);
            continue;
        }
        AUTO_FREE char *key = alloc_substring(text + at + 1, length - 2);
        AUTO_FREE char *position = alloc_format("%zu", at);
        const char *name = key;
        distinct_name(&open[depth - 1], "", &name, position, notes);
        text_printf(out, "\"%s\"", name);
    }
    while (depth)
        distinct_names_release(&open[--depth]);
}

/* A log's "[12:00]" or "[info]" opens no document. */
static bool opens_document(const char *text)
{
    const char *followers = *text == '{' ? "\"}" : *text == '[' ? "{]" : NULL;
    return followers && strchr(followers, text[1 + strspn(text + 1, BLANKS)]);
}

const char *loose_json_find(const struct text *content)
{
    for (const char *line = text_string(content); *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, BLANKS BYTE_ORDER_MARK);
        if (string_starts_with(line, SCRIPT_START)) {
            line += strlen(SCRIPT_START);
            line += strspn(line, BLANKS "=");
        }
        if (opens_document(line))
            return line;
    }
    return NULL;
}

static const char *advice_for(const json_error_t *problem)
{
    switch (json_error_code(problem)) {
    case json_error_premature_end_of_input:
        return "the file is cut short, so write it again";
    case json_error_end_of_input_expected:
        return "a file holds one document and nothing after it, so split it";
    case json_error_invalid_utf8:
        return "save the file as UTF-8, or name its encoding, as in --encoding windows-1252";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "no text may hold the character \\u0000, so remove it";
    case json_error_stack_overflow:
        return "no results are nested so deeply";
    default:
        return "correct it there";
    }
}

json_t *loose_json_load_document(const struct text *content, const char *start,
                                 struct string_list *notes, struct error *err)
{
    if (content->length > LOOSE_JSON_MOST_BYTES) {
        error_set(err, "it is past the limit of %d MiB for JSON; split it",
                  LOOSE_JSON_MOST_BYTES >> 20);
        return NULL;
    }
    AUTO(text) strict = {0};
    for (const char *at = content->data; at < start; at++)
        if (*at == '\n')
            text_append_char(&strict, '\n'); /* so that errors give the file's own line */
    repair(start, false, &strict);
    text_trim_end(&strict);
    if (string_ends_with(text_string(&strict), ";"))
        text_truncate(&strict, strict.length - 1);
    json_error_t problem;
    json_t *root = json_loads(text_string(&strict), LOAD_FLAGS | JSON_REJECT_DUPLICATES, &problem);
    if (!root && json_error_code(&problem) == json_error_duplicate_key) {
        AUTO(text) separated = {0};
        separate_keys(text_string(&strict), notes, &separated);
        root = json_loads(text_string(&separated), LOAD_FLAGS | JSON_REJECT_DUPLICATES, &problem);
    }
    if (!root)
        error_set(err, "line %d is not JSON: %s; %s", problem.line, problem.text,
                  advice_for(&problem));
    return root;
}

json_t *loose_json_load_line(const char *line)
{
    AUTO(text) strict = {0};
    repair(line, true, &strict);
    return json_loads(text_string(&strict), LOAD_FLAGS, NULL);
}

json_t *loose_json_load_event(const struct lines *lines, struct error *err)
{
    AUTO(text) strict = {0};
    repair(text_string(&lines->line), false, &strict);
    json_t *event = json_loads(text_string(&strict), LOAD_FLAGS | JSON_ALLOW_NUL, NULL);
    if (!event)
        lines_refuse(lines, "one JSON object", err);
    return event;
}

const char *loose_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool loose_json_number(const json_t *json, const char *what, double *number, struct error *err)
{
    const char *text = json_string_value(json);
    *number = json_is_number(json) ? json_number_value(json) : NAN;
    if (!json || json_is_null(json) || json_is_number(json))
        return true;
    if (!text)
        return error_set(err, "%s should be a number", what);
    return !text[non_finite_length(text)] || numeral_read_plain(text, number) ||
           error_set(err, "%s should be a plain number, such as 1234.5, but is '%.40s'", what,
                     text);
}

#include "adapters/formats/json_splitter.h"

#include <jansson.h>

static void take_text(struct json_splitter *splitter)
{
    splitter->at = text_string(&splitter->input->text);
    splitter->end = splitter->at + splitter->input->text.length;
}

void json_splitter_init(struct json_splitter *splitter, struct input *input)
{
    *splitter = (struct json_splitter){.input = input, .line = 1};
    take_text(splitter);
}

static bool has_more(struct json_splitter *splitter)
{
    while (splitter->at == splitter->end && splitter->input->file && !*splitter->failure.message) {
        text_truncate(&splitter->input->text, 0);
        input_read_more(splitter->input, &splitter->failure);
        take_text(splitter);
    }
    return splitter->at < splitter->end;
}

static bool check_reading(const struct json_splitter *splitter, struct error *err)
{
    return !*splitter->failure.message || error_set(err, "%s", splitter->failure.message);
}

static bool refuse_the_end(const struct json_splitter *splitter, struct error *err)
{
    return check_reading(splitter, err) &&
           error_set(err, "it ends early, on line %zu; was it cut short?", splitter->line);
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

int json_splitter_peek(struct json_splitter *splitter)
{
    for (; has_more(splitter); splitter->line += *splitter->at++ == '\n')
        if (!is_space(*splitter->at))
            return (unsigned char)*splitter->at;
    return -1;
}

bool json_splitter_take(struct json_splitter *splitter, char punctuation)
{
    bool found = json_splitter_peek(splitter) == punctuation;
    splitter->at += found;
    return found;
}

bool json_splitter_expect(struct json_splitter *splitter, char punctuation, struct error *err)
{
    if (json_splitter_peek(splitter) < 0)
        return refuse_the_end(splitter, err);
    return json_splitter_take(splitter, punctuation) ||
           error_set(err, "line %zu: '%c' was expected", splitter->line, punctuation);
}

struct scan {
    size_t depth;
    bool in_string;
    bool escaped;
};

/* Moves on through what is in hand. True if the value has ended. */
static bool scan_on(struct json_splitter *splitter, struct scan *scan)
{
    for (; splitter->at < splitter->end; splitter->at++) {
        char byte = *splitter->at;
        bool closes = byte == '}' || byte == ']';
        if (scan->in_string) {
            scan->in_string = scan->escaped || byte != '"';
            scan->escaped = !scan->escaped && byte == '\\';
        } else if (!scan->depth && (closes || byte == ',' || byte == ':' || is_space(byte))) {
            return true;
        } else {
            scan->in_string = byte == '"';
            scan->depth += byte == '{' || byte == '[';
            scan->depth -= closes;
        }
        splitter->line += byte == '\n';
    }
    return false;
}

json_t *json_splitter_value(struct json_splitter *splitter, struct error *err)
{
    json_splitter_peek(splitter);
    size_t first_line = splitter->line;
    text_truncate(&splitter->piece, 0);
    struct scan scan = {0};
    bool ended = false;
    while (!ended && has_more(splitter)) {
        const char *from = splitter->at;
        ended = scan_on(splitter, &scan);
        size_t length = (size_t)(splitter->at - from);
        if (splitter->piece.length + length > (size_t)JSON_PIECE_LIMIT_MIB << 20) {
            error_set(err, "line %zu: one value is over the limit of %d MiB", first_line,
                      JSON_PIECE_LIMIT_MIB);
            return NULL;
        }
        text_append_bytes(&splitter->piece, from, length);
    }
    if (!ended) {
        refuse_the_end(splitter, err);
        return NULL;
    }
    json_error_t problem;
    json_t *value = json_loadb(text_string(&splitter->piece), splitter->piece.length,
                               JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        error_set(err, "line %zu: it is not valid JSON: %s",
                  first_line + (size_t)(problem.line > 1 ? problem.line - 1 : 0), problem.text);
    return value;
}

bool json_splitter_finish(struct json_splitter *splitter, struct error *err)
{
    if (json_splitter_peek(splitter) >= 0)
        return error_set(err, "line %zu: more follows the document; give each a file of its own",
                         splitter->line);
    return check_reading(splitter, err);
}

void json_splitter_release(struct json_splitter *splitter)
{
    text_release(&splitter->piece);
}

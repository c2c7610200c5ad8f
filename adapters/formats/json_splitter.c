#include "adapters/formats/json_splitter.h"

#include <jansson.h>

static void take_text(struct json_cutter *cutter)
{
    cutter->at = text_string(&cutter->input->text);
    cutter->end = cutter->at + cutter->input->text.length;
}

void json_cutter_init(struct json_cutter *cutter, struct input *input)
{
    *cutter = (struct json_cutter){.input = input, .line = 1};
    take_text(cutter);
}

static bool has_more(struct json_cutter *cutter)
{
    while (cutter->at == cutter->end && cutter->input->file && !*cutter->failure.message) {
        text_truncate(&cutter->input->text, 0);
        input_read_more(cutter->input, &cutter->failure);
        take_text(cutter);
    }
    return cutter->at < cutter->end;
}

static bool check_reading(const struct json_cutter *cutter, struct error *err)
{
    return !*cutter->failure.message || error_set(err, "%s", cutter->failure.message);
}

static bool refuse_the_end(const struct json_cutter *cutter, struct error *err)
{
    return check_reading(cutter, err) &&
           error_set(err, "it ends early, on line %zu; was it cut short?", cutter->line);
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

int json_cutter_peek(struct json_cutter *cutter)
{
    for (; has_more(cutter); cutter->line += *cutter->at++ == '\n')
        if (!is_space(*cutter->at))
            return (unsigned char)*cutter->at;
    return -1;
}

bool json_cutter_take(struct json_cutter *cutter, char punctuation)
{
    bool found = json_cutter_peek(cutter) == punctuation;
    cutter->at += found;
    return found;
}

bool json_cutter_expect(struct json_cutter *cutter, char punctuation, struct error *err)
{
    if (json_cutter_peek(cutter) < 0)
        return refuse_the_end(cutter, err);
    return json_cutter_take(cutter, punctuation) ||
           error_set(err, "line %zu: '%c' was expected", cutter->line, punctuation);
}

struct scan {
    size_t depth;
    bool in_string;
    bool escaped;
};

/* Moves on through what is in hand. True if the value has ended. */
static bool scan_on(struct json_cutter *cutter, struct scan *scan)
{
    for (; cutter->at < cutter->end; cutter->at++) {
        char byte = *cutter->at;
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
        cutter->line += byte == '\n';
    }
    return false;
}

json_t *json_cutter_value(struct json_cutter *cutter, struct error *err)
{
    json_cutter_peek(cutter);
    size_t first_line = cutter->line;
    text_truncate(&cutter->piece, 0);
    struct scan scan = {0};
    bool ended = false;
    while (!ended && has_more(cutter)) {
        const char *from = cutter->at;
        ended = scan_on(cutter, &scan);
        size_t length = (size_t)(cutter->at - from);
        if (cutter->piece.length + length > (size_t)JSON_PIECE_LIMIT_MIB << 20) {
            error_set(err, "line %zu: one value is over the limit of %d MiB", first_line,
                      JSON_PIECE_LIMIT_MIB);
            return NULL;
        }
        text_append_bytes(&cutter->piece, from, length);
    }
    if (!ended) {
        refuse_the_end(cutter, err);
        return NULL;
    }
    json_error_t problem;
    json_t *value = json_loadb(text_string(&cutter->piece), cutter->piece.length,
                               JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        error_set(err, "line %zu: it is not valid JSON: %s",
                  first_line + (size_t)(problem.line > 1 ? problem.line - 1 : 0), problem.text);
    return value;
}

bool json_cutter_finish(struct json_cutter *cutter, struct error *err)
{
    if (json_cutter_peek(cutter) >= 0)
        return error_set(err, "line %zu: more follows the document; give each a file of its own",
                         cutter->line);
    return check_reading(cutter, err);
}

void json_cutter_release(struct json_cutter *cutter)
{
    text_release(&cutter->piece);
}

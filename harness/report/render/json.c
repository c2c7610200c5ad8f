#include "harness/report/render/json.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "core/base/decimal.h"
#include "core/verdict/result_kind.h"
#include "harness/report/render/escape.h"

static bool is_lined(const struct json_writer *json)
{
    return json->depth && json->depth <= json->layout;
}

static void new_line(const struct json_writer *json, unsigned depth)
{
    static const char line[1 + JSON_INDENTED + 1] = "\n                ";
    text_append_bytes(json->out, line, 1 + depth);
}

static void append_value(const struct json_writer *json, json_t *value)
{
    AUTO_FREE char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    json_decref(value);
    if (!dump)
        alloc_failed();
    text_append(json->out, dump);
}

/* Most text needs no escapes, and Jansson is slow to find that out. */
static void append_text(const struct json_writer *json, const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        AUTO(text) valid = {0};
        (json->for_display ? escape_line : escape_invalid)(&valid, text);
        append_value(json, json_string(valid.data));
        return;
    }
    text_append_char(json->out, '"');
    text_append_bytes(json->out, text, (size_t)(end - text));
    text_append_char(json->out, '"');
}

/* Gives the text to which the member's value is to be appended. */
static struct text *start_member(struct json_writer *json, const char *key)
{
    if (json->follows)
        text_append_char(json->out, ',');
    json->follows = true;
    if (is_lined(json))
        new_line(json, json->depth);
    if (key) {
        append_text(json, key);
        text_append(json->out, is_lined(json) ? ": " : ":");
    }
    return json->out;
}

struct json_writer json_begin(struct text *out, enum json_layout layout)
{
    struct json_writer json = {.out = out, .layout = layout};
    json_open(&json, NULL, '{');
    json_put_count(&json, "schema", DOCUMENT_SCHEMA);
    return json;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
    text_append_char(start_member(json, key), bracket);
    json->depth++;
    json->follows = false;
}

void json_close(struct json_writer *json, char bracket)
{
    if (json->follows && is_lined(json))
        new_line(json, json->depth - 1);
    text_append_char(json->out, bracket);
    json->follows = true;
    if (!--json->depth)
        text_append_char(json->out, '\n');
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    start_member(json, key);
    if (text)
        append_text(json, text);
    else
        text_append(json->out, "null");
}

void json_put_texts(struct json_writer *json, const char *key, const struct string_list *texts)
{
    json_open(json, key, '[');
    FOR_EACH (text, texts->items, texts->count)
        json_put_text(json, NULL, *text);
    json_close(json, ']');
}

void json_put_boolean(struct json_writer *json, const char *key, bool truth)
{
    text_append(start_member(json, key), truth ? "true" : "false");
}

void json_put_integer(struct json_writer *json, const char *key, int64_t integer)
{
    text_printf(start_member(json, key), "%" PRId64, integer);
}

void json_put_count(struct json_writer *json, const char *key, uint64_t count)
{
    json_put_exact(json, key, (double)count);
}

void json_put_number(struct json_writer *json, const char *key, double number)
{
    if (isfinite(number))
        decimal_append_rounded(start_member(json, key), number);
    else
        json_put_text(json, key, NULL);
}

void json_put_exact(struct json_writer *json, const char *key, double number)
{
    if (isfinite(number))
        decimal_append_exact(start_member(json, key), number);
    else
        json_put_text(json, key, NULL);
}

void json_put_interval(struct json_writer *json, double low, double high)
{
    if (!isfinite(low) || !isfinite(high)) {
        json_put_text(json, "interval", NULL);
        return;
    }
    json_open(json, "interval", '[');
    json_put_number(json, NULL, low);
    json_put_number(json, NULL, high);
    json_close(json, ']');
}

void json_put_caveats(struct json_writer *json, const struct caveats *caveats)
{
    json_open(json, "caveats", '[');
    FOR_EACH (caveat, caveats->items, caveats->count) {
        AUTO_FREE char *line = alloc_format("%s: %s", caveat->kind, caveat->message);
        json_put_text(json, NULL, line);
    }
    json_close(json, ']');
}

void json_put_value(struct json_writer *json, const char *key, json_t *value)
{
    start_member(json, key);
    append_value(json, value);
}

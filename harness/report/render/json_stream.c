#include "harness/report/render/json_stream.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/decimal.h"
#include "harness/report/render/json.h"

static bool is_lined(const struct json_stream *stream)
{
    return stream->depth && stream->depth <= stream->lined_depth;
}

static void new_line(const struct json_stream *stream, int depth)
{
    static const char line[] = "\n                ";
    size_t length = (size_t)depth + 1;
    text_append_bytes(stream->out, line, length < sizeof line ? length : sizeof line - 1);
}

static void append_value(const struct json_stream *stream, json_t *value)
{
    size_t layout = stream->depth < stream->lined_depth ? JSON_INDENT(1) : JSON_COMPACT;
    AUTO_FREE char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) | layout);
    json_decref(value);
    if (!dump)
        alloc_failed();
    const char *rest = dump;
    for (const char *end; (end = strchr(rest, '\n')); rest = end + 1) {
        text_append_bytes(stream->out, rest, (size_t)(end - rest));
        new_line(stream, stream->depth);
    }
    text_append(stream->out, rest);
}

static void append_text(const struct json_stream *stream, const char *text)
{
    const char *end = text;
    while (end && *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (!end || *end) {
        append_value(stream, json_from_text(text));
        return;
    }
    text_append_char(stream->out, '"');
    text_append_bytes(stream->out, text, (size_t)(end - text));
    text_append_char(stream->out, '"');
}

static void start_member(struct json_stream *stream, const char *key)
{
    if (stream->follows)
        text_append_char(stream->out, ',');
    stream->follows = true;
    if (is_lined(stream))
        new_line(stream, stream->depth);
    if (key) {
        append_text(stream, key);
        text_append(stream->out, is_lined(stream) ? ": " : ":");
    }
}

void json_stream_open(struct json_stream *stream, const char *key, char bracket)
{
    start_member(stream, key);
    text_append_char(stream->out, bracket);
    stream->depth++;
    stream->follows = false;
}

void json_stream_close(struct json_stream *stream, char bracket)
{
    if (stream->follows && is_lined(stream))
        new_line(stream, stream->depth - 1);
    text_append_char(stream->out, bracket);
    stream->follows = true;
    if (!--stream->depth)
        text_append_char(stream->out, '\n');
}

void json_stream_text(struct json_stream *stream, const char *key, const char *text)
{
    start_member(stream, key);
    if (text)
        append_text(stream, text);
    else
        text_append(stream->out, "null");
}

void json_stream_boolean(struct json_stream *stream, const char *key, bool truth)
{
    start_member(stream, key);
    text_append(stream->out, truth ? "true" : "false");
}

void json_stream_integer(struct json_stream *stream, const char *key, long long integer)
{
    start_member(stream, key);
    text_printf(stream->out, "%lld", integer);
}

static void put_number(struct json_stream *stream, const char *key, double number,
                       void (*append)(struct text *, double))
{
    start_member(stream, key);
    if (isfinite(number))
        append(stream->out, number);
    else
        text_append(stream->out, "null");
}

void json_stream_exact(struct json_stream *stream, const char *key, double number)
{
    put_number(stream, key, number, decimal_append_exact);
}

void json_stream_rounded(struct json_stream *stream, const char *key, double number)
{
    put_number(stream, key, number, decimal_append_rounded);
}

void json_stream_value(struct json_stream *stream, const char *key, json_t *value)
{
    start_member(stream, key);
    append_value(stream, value);
}

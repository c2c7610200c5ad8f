/* JSON that is written as it is made, for a document too large to hold. It is always valid. */
#pragma once

#include "core/base/text.h"

struct json_t;

/* Between calls, the caller may take away what is in `out`. */
struct json_stream {
    struct text *out;
    int lined_depth; /* down to this depth each member has an indented line; 0: none has */
    int depth;
    bool follows; /* a member, and so needs a comma */
};

/* Each starts a member of the open object, or with a NULL key, of the open array. */
void json_stream_open(struct json_stream *stream, const char *key, char bracket);
/* NULL is null. */
void json_stream_text(struct json_stream *stream, const char *key, const char *text);
void json_stream_boolean(struct json_stream *stream, const char *key, bool truth);
void json_stream_integer(struct json_stream *stream, const char *key, long long integer);
/* What is not finite is null. */
void json_stream_exact(struct json_stream *stream, const char *key, double number);
void json_stream_rounded(struct json_stream *stream, const char *key, double number);
/* Releases the value. */
void json_stream_value(struct json_stream *stream, const char *key, struct json_t *value);

/* The outermost also ends the line. */
void json_stream_close(struct json_stream *stream, char bracket);

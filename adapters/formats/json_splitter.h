/* Splits a JSON text of any size into values, which Jansson then parses one at a time. */
#pragma once

#include "adapters/formats/input.h"

struct json_t;

enum { JSON_PIECE_LIMIT_MIB = 256 };

struct json_splitter {
    struct input *input;
    const char *at; /* what is in hand, and not yet read */
    const char *end;
    struct error failure; /* why the input gave no more, if it has not ended */
    size_t line;
    struct text piece; /* the last value's bytes */
};

/* An input that has been read whole is left as it is. */
void json_splitter_init(struct json_splitter *splitter, struct input *input);

/* The next byte that is not white space, or -1 at the end. */
int json_splitter_peek(struct json_splitter *splitter);
/* Takes that byte, if it is this one. */
bool json_splitter_take(struct json_splitter *splitter, char punctuation);
/* The same, where anything else is an error. */
bool json_splitter_expect(struct json_splitter *splitter, char punctuation, struct error *err);
/* The caller releases it. NULL is an error. */
struct json_t *json_splitter_value(struct json_splitter *splitter, struct error *err);
/* Checks that nothing follows, and that the file was read whole. */
bool json_splitter_finish(struct json_splitter *splitter, struct error *err);
void json_splitter_release(struct json_splitter *splitter);

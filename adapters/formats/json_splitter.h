/* Cuts a JSON text of any size into values, which Jansson then parses one at a time. */
#pragma once

#include "adapters/formats/input.h"

struct json_t;

enum { JSON_PIECE_LIMIT_MIB = 256 };

struct json_cutter {
    struct input *input;
    const char *at; /* what is in hand, and not yet read */
    const char *end;
    struct error failure; /* why the input gave no more, if it has not ended */
    size_t line;
    struct text piece; /* the last value's bytes */
};

/* An input that has been read whole is left as it is. */
void json_cutter_init(struct json_cutter *cutter, struct input *input);

/* The next byte that is not white space, or -1 at the end. */
int json_cutter_peek(struct json_cutter *cutter);
/* Takes that byte, if it is this one. */
bool json_cutter_take(struct json_cutter *cutter, char punctuation);
/* The same, where anything else is an error. */
bool json_cutter_expect(struct json_cutter *cutter, char punctuation, struct error *err);
/* The caller releases it. NULL is an error. */
struct json_t *json_cutter_value(struct json_cutter *cutter, struct error *err);
/* Checks that nothing follows, and that the file was read whole. */
bool json_cutter_finish(struct json_cutter *cutter, struct error *err);
void json_cutter_release(struct json_cutter *cutter);

/* Cuts a JSON text of any size into values, which Jansson then parses one at a time. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

struct json_t;
struct gzFile_s;

#define GZIP_MAGIC "\x1f\x8b"

enum { JSON_PIECE_LIMIT_MIB = 256 };

struct json_cutter {
    const char *at; /* what is in hand, and not yet read */
    const char *end;
    struct gzFile_s *file; /* NULL if all is in hand */
    char *buffer;
    size_t line;
    struct text piece; /* the last value's bytes */
};

/* "-" is standard input. The file may be gzipped. */
bool json_cutter_open(struct json_cutter *cutter, const char *path, struct error *err);
void json_cutter_init(struct json_cutter *cutter, const char *bytes, size_t length);
/* Passes over a byte order mark, and refuses text that is not UTF-8 by its name. */
bool json_cutter_start(struct json_cutter *cutter, struct error *err);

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

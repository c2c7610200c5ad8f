/* The one writer of JSON. It writes as it goes, so a document may be too large to hold, and what it
 * writes is valid whatever it was made from. */
#pragma once

#include <stdint.h>

#include "core/base/string_list.h"
#include "core/base/text.h"
#include "core/run/caveat.h"

struct json_t;

enum json_layout { JSON_ONE_LINE = 0, JSON_LINE_AN_ITEM = 2, JSON_INDENTED = 16 };

/* Between calls, the caller may take away what is in `out`. */
struct json_writer {
    struct text *out;
    enum json_layout layout; /* down to this depth each member has an indented line */
    bool for_display;        /* control characters are spelt out, as a page shows them */
    unsigned depth;
    bool follows; /* a member, and so needs a comma */
};

/* Opens one of benchreg's own documents, and writes its "schema". */
struct json_writer json_begin(struct text *out, enum json_layout layout);
/* The outermost also ends the line. */
void json_close(struct json_writer *json, char bracket);

/* Each starts a member of the open object, or with a NULL key, of the open array. */
void json_open(struct json_writer *json, const char *key, char bracket);
/* NULL is null. */
void json_put_text(struct json_writer *json, const char *key, const char *text);
void json_put_texts(struct json_writer *json, const char *key, const struct string_list *texts);
void json_put_boolean(struct json_writer *json, const char *key, bool truth);
void json_put_integer(struct json_writer *json, const char *key, int64_t integer);
void json_put_count(struct json_writer *json, const char *key, uint64_t count);
/* To 15 digits, or with all of them. What is not finite is null. */
void json_put_number(struct json_writer *json, const char *key, double number);
void json_put_exact(struct json_writer *json, const char *key, double number);
/* "interval": [low, high]; null unless both are finite. */
void json_put_interval(struct json_writer *json, double low, double high);
/* "caveats": an array of "KIND: MESSAGE". */
void json_put_caveats(struct json_writer *json, const struct caveats *caveats);
/* A value of Jansson's, on one line. Releases it. */
void json_put_value(struct json_writer *json, const char *key, struct json_t *value);

/* Takes typed members from a JSON object. A null counts as absent. After the first member that is
 * wrong, `ok` is false and `err` names it; later calls give defaults, so one check at the end will
 * do. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

struct json_t;

struct fields {
    struct json_t *object;
    struct error *err;
    bool ok;
};

/* It is wrong unless the value is an object. */
struct fields fields_of(struct json_t *value, struct error *err);
/* Records that a member is wrong: "'KEY' must be WHAT". */
void fields_refuse(struct fields *fields, const char *key, const char *what);
/* Takes on the outcome of reading a part, whose place goes before its error. */
void fields_adopt(struct fields *fields, bool ok, const char *place_format, ...) PRINTF_LIKE(3, 4);

/* The caller frees these. A name is text that must be there, and not empty. */
char *fields_text(struct fields *fields, const char *key, const char *otherwise);
/* The same for a message, less any output of a failed command that it quotes. */
char *fields_remark(struct fields *fields, const char *key, const char *otherwise);
char *fields_name(struct fields *fields, const char *key);
bool fields_boolean(struct fields *fields, const char *key, bool otherwise);
double fields_number(struct fields *fields, const char *key, double otherwise);
/* From 0 to `most`; 0 if it is absent. */
int64_t fields_count(struct fields *fields, const char *key, int64_t most);
/* Its position among `words`. With an `otherwise` below 0, it must be there. */
int fields_word(struct fields *fields, const char *key, const char *const *words, size_t count,
                int otherwise);
/* NULL if it is absent. Each is borrowed, and has at most `most` members. */
struct json_t *fields_array(struct fields *fields, const char *key, size_t most);
struct json_t *fields_texts(struct fields *fields, const char *key, size_t most);
struct json_t *fields_object(struct fields *fields, const char *key, size_t most);

/* JSON as benchmark tools write it, for this folder's readers. Bare NaN and Infinity are null. */
#pragma once

#include <jansson.h>

#include "adapters/formats/lines.h"
#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

enum { LOOSE_JSON_MOST_BYTES = 256 << 20 };

/* Where a document starts, past any lines of other output or `window.X =`; NULL if none does. */
const char *loose_json_find(const struct text *content);
/* From `start` to the end of the content. */
json_t *loose_json_load_document(const struct text *content, const char *start,
                                 struct string_list *notes, struct error *err);
/* One object with no arrays, in which a comma between digits is a decimal mark. NULL if bad. */
json_t *loose_json_load_line(const char *line);
/* The current line, of a file that has an object on each. */
json_t *loose_json_load_event(const struct lines *lines, struct error *err);

/* NULL unless the member is a string. */
const char *loose_json_text(const json_t *object, const char *key);
/* A number, or a string that is one. Null, or no value at all, is NaN. `what` is for the error. */
bool loose_json_number(const json_t *json, const char *what, double *number, struct error *err);

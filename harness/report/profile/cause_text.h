/* The functions behind a change, in a few words and as JSON. Nothing is escaped. */
#pragma once

#include "core/run/cause.h"
#include "harness/report/render/json.h"

/* "changed", "not changed", "called by the changed parse", or "". The caller frees these two. */
char *cause_touch_words(const struct cause *cause);
/* Such as "lex +4.0 ms at lex.c:41 (changed); hash +1.0 ms". NULL if there is none. */
char *causes_words(const struct causes *causes);
/* "touched": true, false, or null where that is not known. */
void touch_put_json(struct json_writer *json, enum in_diff touched);
/* Adds "causes" to the open object. */
void causes_put_json(struct json_writer *json, const struct causes *causes);

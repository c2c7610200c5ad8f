/* Jansson values that are valid JSON whatever they were made from. */
#pragma once

#include "core/base/text.h"
#include "core/run/caveat.h"

struct json_t;

/* null for NULL. */
struct json_t *json_from_text(const char *string);
/* null for what is not finite. Whole numbers have no fraction. */
struct json_t *json_from_number(double number);
/* [low, high]; null unless both are finite. */
struct json_t *json_from_interval(double low, double high);
/* An array of "KIND: MESSAGE". */
struct json_t *json_from_caveats(const struct caveats *caveats);
void json_set_text(struct json_t *object, const char *key, const char *string);
void json_set_number(struct json_t *object, const char *key, double number);
/* Appends the value and a line end, and releases the value. */
void json_write(struct json_t *value, bool indented, struct text *out);

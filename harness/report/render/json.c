#include "harness/report/render/json.h"

#include <jansson.h>
#include <math.h>

#include "harness/report/render/escape.h"

json_t *json_from_text(const char *string)
{
    if (!string)
        return json_null();
    AUTO(text) valid = {0};
    escape_invalid(&valid, string);
    return json_string(text_string(&valid));
}

json_t *json_from_number(double number)
{
    if (!isfinite(number))
        return json_null();
    return number == floor(number) && fabs(number) < 0x1p62 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *json_from_interval(double low, double high)
{
    return isfinite(low) && isfinite(high)
               ? json_pack("[oo]", json_from_number(low), json_from_number(high))
               : json_null();
}

json_t *json_from_caveats(const struct caveats *caveats)
{
    json_t *lines = json_array();
    FOR_EACH (caveat, caveats->items, caveats->count) {
        AUTO_FREE char *line = alloc_format("%s: %s", caveat->kind, caveat->message);
        json_array_append_new(lines, json_from_text(line));
    }
    return lines;
}

void json_set_text(json_t *object, const char *key, const char *string)
{
    json_object_set_new(object, key, json_from_text(string));
}

void json_set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_from_number(number));
}

static int append(const char *bytes, size_t length, void *out)
{
    text_append_bytes(out, bytes, length);
    return 0;
}

void json_write(json_t *value, bool indented, struct text *out)
{
    /* 15 digits hold every sample exactly, and keep 0.1 from becoming 0.10000000000000001. */
    json_dump_callback(value, append, out,
                       JSON_REAL_PRECISION(15) | (indented ? JSON_INDENT(1) : JSON_COMPACT));
    text_append_char(out, '\n');
    json_decref(value);
}

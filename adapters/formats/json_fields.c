#include "adapters/formats/json_fields.h"

#include <jansson.h>
#include <math.h>

#include "core/base/quotation.h"
#include "core/base/text.h"
#include "core/run/run.h"

struct fields fields_of(json_t *value, struct error *err)
{
    return (struct fields){value, err,
                           json_is_object(value) || error_set(err, "it must be an object")};
}

void fields_refuse(struct fields *fields, const char *key, const char *what)
{
    if (fields->ok)
        fields->ok = error_set(fields->err, "'%s' must be %s", key, what);
}

void fields_adopt(struct fields *fields, bool ok, const char *place_format, ...)
{
    if (ok || !fields->ok)
        return;
    FORMATTED(place, place_format);
    fields->ok = error_prefix(fields->err, "%.200s", place);
}

static json_t *member(const struct fields *fields, const char *key)
{
    json_t *value = fields->ok ? json_object_get(fields->object, key) : NULL;
    return json_is_null(value) ? NULL : value;
}

static const char *borrow_text(struct fields *fields, const char *key)
{
    json_t *value = member(fields, key);
    if (value && !json_is_string(value))
        fields_refuse(fields, key, "text");
    return json_string_value(value);
}

char *fields_text(struct fields *fields, const char *key, const char *otherwise)
{
    const char *text = borrow_text(fields, key);
    return alloc_string(text ? text : otherwise);
}

char *fields_remark(struct fields *fields, const char *key, const char *otherwise)
{
    const char *text = borrow_text(fields, key);
    return quotation_removed_from_stored(text ? text : otherwise);
}

char *fields_name(struct fields *fields, const char *key)
{
    const char *name = string_or_empty(borrow_text(fields, key));
    if (!*name)
        fields_refuse(fields, key, "given, and not empty");
    return alloc_string(name);
}

bool fields_boolean(struct fields *fields, const char *key, bool otherwise)
{
    json_t *value = member(fields, key);
    if (value && !json_is_boolean(value))
        fields_refuse(fields, key, "true or false");
    return value ? json_is_true(value) : otherwise;
}

double fields_number(struct fields *fields, const char *key, double otherwise)
{
    json_t *value = member(fields, key);
    if (value && !json_is_number(value))
        fields_refuse(fields, key, "a number");
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

int64_t fields_count(struct fields *fields, const char *key, int64_t most)
{
    /* Tools such as jq write a large whole number with an exponent. */
    double number = fields_number(fields, key, 0);
    json_t *value = member(fields, key);
    if (number >= 0 && number <= (double)most && number == floor(number))
        return json_is_integer(value) && json_integer_value(value) <= most
                   ? json_integer_value(value)
                   : (int64_t)number;
    AUTO_FREE char *what = alloc_format("a whole number from 0 to %lld", (long long)most);
    fields_refuse(fields, key, what);
    return 0;
}

int fields_word(struct fields *fields, const char *key, const char *const *words, size_t count,
                int otherwise)
{
    const char *word = borrow_text(fields, key);
    int index = word ? name_index(words, count, word) : otherwise;
    if (index >= 0)
        return index;
    AUTO(text) what = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&what, "%s%s", i ? ", " : "one of ", words[i]);
    fields_refuse(fields, key, text_string(&what));
    return 0;
}

static json_t *collection(struct fields *fields, const char *key, json_type type, size_t most)
{
    json_t *value = member(fields, key);
    if (!value)
        return NULL;
    if (json_typeof(value) != type)
        fields_refuse(fields, key, type == JSON_ARRAY ? "an array" : "an object");
    if (json_array_size(value) + json_object_size(value) > most) {
        AUTO_FREE char *what = alloc_format("of at most %zu members", most);
        fields_refuse(fields, key, what);
    }
    return fields->ok ? value : NULL;
}

json_t *fields_array(struct fields *fields, const char *key, size_t most)
{
    return collection(fields, key, JSON_ARRAY, most);
}

json_t *fields_texts(struct fields *fields, const char *key, size_t most)
{
    json_t *array = fields_array(fields, key, most);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!json_is_string(json_array_get(array, i)))
            fields_refuse(fields, key, "an array of text");
    return fields->ok ? array : NULL;
}

json_t *fields_object(struct fields *fields, const char *key, size_t most)
{
    return collection(fields, key, JSON_OBJECT, most);
}

#include "harness/config/params.h"

#include <string.h>

#include "harness/config/reader.h"
#include "harness/config/scalar.h"

static size_t param_count(const struct params *params)
{
    return params->map ? params->map->count : 0;
}

static bool check_param(const struct member *param, struct error *err)
{
    const char *name = param->key->text;
    /* Never a number, so that a pattern's {2} keeps its meaning. */
    if (!scalar_is_identifier(name, "-"))
        return error_at(err, param->key->position,
                        "params: %s cannot name a param; start with a letter, and use letters, "
                        "digits, _ and -",
                        QUOTED(name));
    if (!reader_item_count(param->value))
        return error_at(err, param->key->position,
                        "params: %s has no values; list them, as in [1, 2]", QUOTED(name));
    for (size_t i = 0; i < reader_item_count(param->value); i++)
        if (reader_item(param->value, i)->kind != NODE_SCALAR)
            return error_at(err, reader_item(param->value, i)->position,
                            "params: each value of %s must be text or a number; put this one in "
                            "quotes",
                            QUOTED(name));
    return true;
}

bool params_init(struct params *params, const struct node *node, struct error *err)
{
    *params = (struct params){0};
    if (!node || node_is_null(node))
        return true;
    if (node->kind != NODE_MAP)
        return error_at(err, node->position,
                        "params: expected names with their values, as in {size: [10, 100]}");
    if (node->count > PARAMS_MAX)
        return error_at(err, node->position,
                        "params: past the limit of %d names; write the fixed ones into the command",
                        PARAMS_MAX);
    FOR_EACH (param, node->entries, node->count)
        if (!check_param(param, err))
            return false;
    params->map = node;
    return true;
}

size_t params_combinations(const struct params *params, size_t limit)
{
    size_t product = 1;
    for (size_t i = 0; i < param_count(params); i++)
        if (__builtin_mul_overflow(product, reader_item_count(params->map->entries[i].value),
                                   &product) ||
            product > limit)
            return limit + 1;
    return product;
}

bool params_advance(struct params *params)
{
    for (size_t i = param_count(params); i-- > 0;) {
        if (++params->chosen[i] < reader_item_count(params->map->entries[i].value))
            return true;
        params->chosen[i] = 0;
    }
    return false;
}

/* The value of the {name} at the cursor, which moves past it; NULL if there is none. */
static const char *take_placeholder(const struct params *params, const char **cursor)
{
    if (**cursor != '{')
        return NULL;
    const char *name = *cursor + 1;
    size_t length = strcspn(name, "{}");
    for (size_t i = 0; name[length] == '}' && i < param_count(params); i++) {
        const struct member *param = &params->map->entries[i];
        if (strncmp(param->key->text, name, length) == 0 && !param->key->text[length]) {
            *cursor = name + length + 1;
            return reader_item(param->value, params->chosen[i])->text;
        }
    }
    return NULL;
}

bool params_expand(const struct params *params, const char *pattern, size_t limit,
                   struct text *text)
{
    while (*pattern && text->length <= limit) {
        const char *value = take_placeholder(params, &pattern);
        if (value) {
            text_append(text, value);
        } else {
            size_t length = 1 + strcspn(pattern + 1, "{");
            text_append_bytes(text, pattern, length);
            pattern += length;
        }
    }
    return text->length <= limit;
}

const char *params_missing_from(const struct params *params, const char *pattern)
{
    for (size_t i = 0; i < param_count(params); i++) {
        const struct member *param = &params->map->entries[i];
        AUTO_FREE char *placeholder = alloc_format("{%s}", param->key->text);
        if (reader_item_count(param->value) > 1 && !strstr(pattern, placeholder))
            return param->key->text;
    }
    return NULL;
}

/* What all readers share, and the readers of single values. */
#include "harness/config/reader.h"

#include <ctype.h>
#include <pcre2.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/suggestion.h"
#include "harness/config/config.h"
#include "harness/config/keys.h"
#include "harness/config/scalar.h"

enum { LONGEST_DURATION_H = 10000 };

_Static_assert(sizeof(enum compare_mode) == sizeof(int), "read_choice() fills enums as ints");

bool reader_fail(const struct reader *reader, const struct node *node, const char *format, ...)
{
    FORMATTED(message, format);
    if (!node->position.path || !reader->key)
        return error_at(reader->err, node->position, "%s", message);
    return error_at(reader->err, node->position, "%s: %s", reader->key->name, message);
}

static bool has_comma_in_number(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits && text[digits] == ',' && isdigit((unsigned char)text[digits + 1]);
}

bool reader_expected(const struct reader *reader, const struct node *node, const char *expected)
{
    if (node->kind == NODE_LIST)
        return reader_fail(reader, node, "expected %s, not a list", expected);
    if (node->kind == NODE_MAP)
        return reader_fail(reader, node,
                           "expected %s, not a mapping; put text that starts with { or holds ': ' "
                           "in quotes",
                           expected);
    if (!*node->text)
        return reader_fail(reader, node, "the value is empty; write %s", expected);
    reader_fail(reader, node, "expected %s, not %s", expected, QUOTED(node->text));
    if (has_comma_in_number(node->text))
        error_append(reader->err, "; write numbers without a comma, as in 1.5 or 1000");
    return false;
}

bool reader_expect_names(const struct reader *reader, const struct node *node, const char *expected)
{
    if (node->kind != NODE_MAP && !node_is_null(node))
        return reader_expected(reader, node, expected);
    return node->count <= READER_MAX_NAMES ||
           reader_fail(reader, node, "past the limit of %d names; remove some", READER_MAX_NAMES);
}

bool reader_spend(const struct reader *reader, const struct node *node, size_t weight)
{
    if (weight > *reader->weight_left)
        return reader_fail(reader, node,
                           "with its params and shared keys expanded, the config is past the "
                           "limit of %d MiB; use fewer values, or split it into several configs",
                           DOCUMENT_MAX_WEIGHT >> 20);
    *reader->weight_left -= weight;
    return true;
}

char *reader_text(const struct reader *reader, const struct node *node, const char *expected)
{
    if (node->kind != NODE_SCALAR) {
        reader_expected(reader, node, expected);
        return NULL;
    }
    AUTO(text) text = {0};
    size_t written = strlen(node->text);
    params_expand(reader->params, node->text, written + *reader->weight_left, &text);
    size_t growth = text.length > written ? text.length - written : 0;
    return reader_spend(reader, node, growth) ? text_take(&text) : NULL;
}

void *reader_regex(const struct reader *reader, const struct node *node, const char *pattern,
                   uint32_t *groups)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *regex =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &code, &offset, NULL);
    if (regex) {
        pcre2_pattern_info(regex, PCRE2_INFO_CAPTURECOUNT, groups);
        return regex;
    }
    PCRE2_UCHAR problem[256];
    pcre2_get_error_message(code, problem, sizeof problem);
    reader_fail(reader, node, "%s at offset %zu of %s; write a Perl-style (PCRE2) pattern",
                (const char *)problem, offset, QUOTED(pattern));
    return NULL;
}

size_t reader_item_count(const struct node *node)
{
    return node->kind == NODE_LIST ? node->count : !node_is_null(node);
}

const struct node *reader_item(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? node->entries[index].value : node;
}

/* Lists and maps read as "", which is no number and no word. */
static const char *word_of(const struct node *node)
{
    return node->kind == NODE_SCALAR ? node->text : "";
}

bool read_integer(const struct reader *reader, const struct node *value, void *field)
{
    const struct key *key = reader->key;
    if (key->word && strcasecmp(word_of(value), key->word) == 0) {
        *(int *)field = key->minimum - 1;
        return true;
    }
    if (scalar_integer(word_of(value), key->minimum, key->maximum, field))
        return true;
    AUTO(text) expected = {0};
    text_printf(&expected, "a whole number from %d to %d", key->minimum, key->maximum);
    if (key->word)
        text_printf(&expected, " or '%s'", key->word);
    return reader_expected(reader, value, text_string(&expected));
}

bool read_level(const struct reader *reader, const struct node *value, void *field)
{
    bool on;
    if (!scalar_boolean(word_of(value), &on))
        return read_integer(reader, value, field);
    *(int *)field = on;
    return true;
}

bool read_layouts(const struct reader *reader, const struct node *value, void *field)
{
    bool on = true;
    if (scalar_integer(word_of(value), 0, MOST_LAYOUTS, field)) {
        *(int *)field = MAX(*(int *)field, LAYOUTS_OFF);
        return true;
    }
    if (scalar_is_off(word_of(value)) || strcasecmp(word_of(value), "auto") == 0 ||
        scalar_boolean(word_of(value), &on)) {
        *(int *)field = on && !scalar_is_off(word_of(value)) ? LAYOUTS_AUTO : LAYOUTS_OFF;
        return true;
    }
    AUTO_FREE char *expected =
        alloc_format("'auto', 'off' or a whole number up to %d", MOST_LAYOUTS);
    return reader_expected(reader, value, expected);
}

bool read_boolean(const struct reader *reader, const struct node *value, void *field)
{
    return scalar_boolean(word_of(value), field) || reader_expected(reader, value, "true or false");
}

bool read_choice(const struct reader *reader, const struct node *value, void *field)
{
    const char *const *choices = reader->key->choices;
    const char *word = node_is_null(value) && *value->text ? "null" : word_of(value);
    int index = scalar_choice(word, choices);
    if (index >= 0) {
        memcpy(field, &index, sizeof index);
        return true;
    }
    AUTO(text) expected = {0};
    struct suggestion suggestion = {.typed = word};
    for (size_t i = 0; choices[i]; i++) {
        text_append_item(&expected, choices[i + 1] ? ", " : " or ", choices[i]);
        suggestion_offer(&suggestion, choices[i]);
    }
    reader_expected(reader, value, text_string(&expected));
    suggestion_explain(&suggestion, reader->err);
    return false;
}

bool read_either(const struct reader *reader, const struct node *value, void *field)
{
    int index = 0;
    if (!read_choice(reader, value, &index))
        return false;
    *(bool *)field = index == 1;
    return true;
}

static bool read_seconds(const struct reader *reader, const struct node *value, bool optional,
                         double *field)
{
    double seconds = 0;
    if (!(optional && scalar_is_off(word_of(value))) && !scalar_duration(word_of(value), &seconds))
        return reader_expected(reader, value,
                               optional ? "a duration such as 500ms, 60s, 1m30s or 1h, or 'off'"
                                        : "a duration such as 500ms, 60s, 1m30s or 1h");
    if (seconds <= 0 && !optional)
        return reader_expected(reader, value, "a duration above 0");
    if (seconds > LONGEST_DURATION_H * 3600.0)
        return reader_fail(reader, value, "%s is past the limit of %dh; write a shorter duration",
                           QUOTED(value->text), LONGEST_DURATION_H);
    *field = seconds;
    return true;
}

bool read_duration(const struct reader *reader, const struct node *value, void *field)
{
    return read_seconds(reader, value, false, field);
}

bool read_time_limit(const struct reader *reader, const struct node *value, void *field)
{
    return read_seconds(reader, value, true, field);
}

bool read_size(const struct reader *reader, const struct node *value, void *field)
{
    return scalar_size(word_of(value), field) ||
           reader_expected(reader, value, "a size such as 500MB, 2GB or 1.5GiB");
}

bool read_label(const struct reader *reader, const struct node *value, void *field)
{
    const char *expected = "one line of text";
    char *label = reader_text(reader, value, expected);
    alloc_replace(field, label);
    return label && (scalar_is_label(label) || reader_expected(reader, value, expected));
}

bool read_path(const struct reader *reader, const struct node *value, void *field)
{
    AUTO_FREE char *path = reader_text(reader, value, "a path");
    alloc_replace(field, path && *path && !node_is_null(value) ? alloc_string(path) : NULL);
    return path != NULL;
}

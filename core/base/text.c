#include "core/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void text_append_bytes(struct text *text, const void *bytes, size_t length)
{
    size_t needed = text->length + length + 1;
    if (!text->data || needed > text->capacity) {
        text->capacity = needed > text->capacity * 2 ? needed : text->capacity * 2;
        text->data = alloc_resize(text->data, text->capacity, 1);
    }
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_append(struct text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_append_char(struct text *text, char character)
{
    text_append_bytes(text, &character, 1);
}

void text_repeat(struct text *text, const char *string, size_t times)
{
    while (times--)
        text_append(text, string);
}

void text_printf(struct text *text, const char *format, ...)
{
    FORMATTED(piece, format);
    text_append(text, piece);
}

void text_append_item(struct text *text, const char *separator, const char *item)
{
    if (text->length)
        text_append(text, separator);
    text_append(text, item);
}

void text_append_quoted(struct text *text, const char *word)
{
    text_append_char(text, '\'');
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_append(text, "'\\''");
        else
            text_append_char(text, *c);
    }
    text_append_char(text, '\'');
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

void text_keep_tail(struct text *text, size_t length)
{
    if (length < text->length) {
        memmove(text->data, text->data + text->length - length, length);
        text_truncate(text, length);
    }
}

void text_trim_end(struct text *text)
{
    while (text->length && isspace((unsigned char)text->data[text->length - 1]))
        text_truncate(text, text->length - 1);
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

char *text_take(struct text *text)
{
    char *string = text->data ? text->data : alloc_string("");
    *text = (struct text){0};
    return string;
}

void text_release(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

bool string_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

bool string_matches(const char *string, const char *name_or_glob)
{
    return string_equal(string, name_or_glob) || fnmatch(name_or_glob, string, 0) == 0;
}

char *string_file_stem(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    const char *dot = strrchr(file, '.');
    return alloc_substring(file, dot && dot != file ? (size_t)(dot - file) : strlen(file));
}

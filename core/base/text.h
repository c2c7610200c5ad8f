/* A growing buffer of bytes, always followed by a NUL. Zeroed, it is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/alloc.h"

struct text {
    char *data; /* NULL until the first append; text_string() hides that */
    size_t length;
    size_t capacity;
};

void text_append_bytes(struct text *text, const void *bytes, size_t length);
void text_append(struct text *text, const char *string);
void text_append_char(struct text *text, char character);
void text_repeat(struct text *text, const char *string, size_t times);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends `separator` first, unless the text is empty. */
void text_append_item(struct text *text, const char *separator, const char *item);
/* In single quotes, as one word for a shell. */
void text_append_quoted(struct text *text, const char *word);

void text_truncate(struct text *text, size_t length);
void text_keep_tail(struct text *text, size_t length);
void text_trim_end(struct text *text);

const char *text_string(const struct text *text);
/* Hands the string to the caller, who frees it, and leaves the text empty. */
char *text_take(struct text *text);
void text_release(struct text *text);

/* NULL equals only NULL. */
bool string_equal(const char *a, const char *b);
static inline const char *string_or_empty(const char *string)
{
    return string ? string : "";
}
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* A name with brackets or stars in it also matches itself. */
bool string_matches(const char *string, const char *name_or_glob);
/* A path's last part, less its extension. The caller frees it. */
char *string_file_stem(const char *path);

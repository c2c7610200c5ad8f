/* Short names for content: the first 64 bits of a SHA-256, in hexadecimal. */
#pragma once

#include "core/base/string_list.h"

/* Both return a string for the caller to free. */
char *digest_strings(const struct string_list *strings);
/* NULL if the file cannot be read. */
char *digest_file(const char *path);

/* What to do about a YAML syntax error. libyaml says what it expected, which is seldom the fix. */
#pragma once

#include <stddef.h>

#include "harness/config/document.h"

/* The advice never quotes the file, whose lines may hold a webhook's URL. */
const char *syntax_advice(const char *yaml, size_t length, struct position position,
                          const char *problem);

/* Where a byte is, for the errors that libyaml reports by offset. */
struct position position_of_offset(const char *path, const char *yaml, size_t offset);

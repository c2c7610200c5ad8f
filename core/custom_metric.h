/* A metric that a config defines, and where its value comes from. */
#pragma once

#include <stdbool.h>

enum custom_source {
    CUSTOM_FILE_SIZE, /* `pattern` is a path from the command's folder, or from "$TMPDIR/" */
    CUSTOM_REGEX,     /* `pattern` is a PCRE2 pattern; the value is its first group */
    CUSTOM_CALLS,     /* `pattern` is a glob; the value is the calls to functions that match */
};

struct custom_metric {
    char *name;
    enum custom_source source;
    char *pattern;
    char *unit; /* NULL: bytes for a file's size, else none */
    bool higher_is_better;
};

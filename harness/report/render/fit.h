/* Keeps terminal text within a number of columns. Widths are those of the escaped text, and
 * escaping what these return changes nothing. */
#pragma once

#include "core/base/string_list.h"

/* What a report is fitted to, unless the terminal is wider. */
enum { USUAL_COLUMNS = 100 };

size_t fit_width(const char *string);
/* An ellipsis stands for its middle, or its end. The caller frees it. */
char *fit_shorten(const char *string, size_t columns, bool keep_end);
/* Adds at least one line. It breaks at spaces, and inside only those words that fit on no line. */
void fit_wrap(const char *string, size_t first_columns, size_t later_columns,
              struct string_list *lines);

#include "harness/report/render/fit.h"

#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

#include "harness/report/render/escape.h"

static char *escaped(const char *string)
{
    struct text shown = {0};
    escape_line(&shown, string);
    return text_take(&shown);
}

/* The bytes of the longest start that fits. Combining marks stay with their letter. */
static size_t start_within(const char *shown, size_t columns)
{
    const uint8_t *at = (const uint8_t *)shown;
    ucs4_t character = 0;
    size_t used = 0;
    for (const uint8_t *next; (next = u8_next(&character, at)); at = next) {
        int width = uc_width(character, "UTF-8");
        used += width > 0 ? (size_t)width : 0;
        if (used > columns)
            break;
    }
    return (size_t)((const char *)at - shown);
}

size_t fit_width(const char *string)
{
    AUTO_FREE char *shown = escaped(string);
    return display_width(shown);
}

char *fit_shorten(const char *string, size_t columns, bool keep_end)
{
    AUTO_FREE char *shown = escaped(string);
    size_t width = display_width(shown);
    if (width <= columns || !columns)
        return alloc_string(shown);
    size_t end_columns = keep_end ? columns * 2 / 3 : 0;
    const char *end = shown + start_within(shown, width - end_columns);
    if (display_width(end) > end_columns) /* a wide character lies across the cut */
        end = shown + start_within(shown, width - end_columns + 1);
    return alloc_format("%.*s…%s", (int)start_within(shown, columns - 1 - end_columns), shown, end);
}

void fit_wrap(const char *string, size_t first_columns, size_t later_columns,
              struct string_list *lines)
{
    enum { WIDEST_CHARACTER = 2 };
    AUTO_FREE char *shown = escaped(string);
    const char *rest = shown;
    size_t columns = first_columns;
    do {
        size_t length = start_within(rest, columns > WIDEST_CHARACTER ? columns : WIDEST_CHARACTER);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        if (space && space > rest)
            length = (size_t)(space - rest);
        string_list_add_owned(lines, alloc_substring(rest, length));
        rest += length + strspn(rest + length, " ");
        columns = later_columns;
    } while (*rest);
}

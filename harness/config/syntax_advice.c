#include "harness/config/syntax_advice.h"

#include <string.h>

#include "core/base/text.h"

/* The first row applies whose parts are in libyaml's problem and in the line at fault. */
static const struct {
    const char *problem;
    const char *line;
    const char *advice;
} advice_table[] = {
    {"", "\xc2\xa0", "this line has a no-break space; replace it with an ordinary space"},
    {"cannot start any token", "```", "this is Markdown's code fence; remove the lines of ```"},
    {"", "<<<<<<<", "this is a merge conflict's marker; resolve the conflict"},
    {"Unicode character escape", "",
     "surrogate pairs are not read; write the character itself, or as \\U and eight digits"},
    {"escape", "", "inside double quotes a backslash starts an escape; use single quotes"},
    {"hexdecimal", "", "inside double quotes a backslash starts an escape; use single quotes"},
    {"", "\t", "this line has a tab; YAML is indented with spaces only"},
    {"end of stream", "", "close the quote"},
    {"document indicator", "", "close the quote"},
    {"cannot start any token", "", "put a value that starts with @, % or ` in quotes"},
    {"mapping values are not allowed", "",
     "line this key up with its neighbours, and put a value that holds ': ' in quotes"},
    {"expected ':'", "", "write 'key: value', with a space after the colon"},
    {"expected ',' or", "",
     "close the bracket; inside brackets, put a value that holds any of , : [ ] { } in quotes"},
    {"alphabetic or numeric", "", "put a value that starts with * or & in quotes"},
    {"", "",
     "check the indentation, and put the whole of a value that starts with a bracket or a quote "
     "in quotes"},
};

static char *copy_line(const char *yaml, size_t length, unsigned number)
{
    struct text line = {0};
    for (size_t i = 0; i < length && number; i++) {
        if (yaml[i] == '\n')
            number--;
        else if (number == 1 && yaml[i])
            text_append_char(&line, yaml[i]);
    }
    return text_take(&line);
}

const char *syntax_advice(const char *yaml, size_t length, struct position position,
                          const char *problem)
{
    AUTO_FREE char *line = copy_line(yaml, length, position.line);
    /* Such a colon ends no key, so that line runs on into the next. */
    AUTO_FREE char *above = copy_line(yaml, length, position.line - 1);
    if (strstr(problem, "mapping values") && strstr(above, ":\u00a0"))
        return "the line above has a no-break space after its colon; use an ordinary space";
    size_t row = 0;
    while (!strstr(problem, advice_table[row].problem) || !strstr(line, advice_table[row].line))
        row++;
    return advice_table[row].advice;
}

struct position position_of_offset(const char *path, const char *yaml, size_t offset)
{
    struct position position = {path, 1, 1};
    for (size_t i = 0; i < offset; i++) {
        if (yaml[i] == '\n')
            position = (struct position){path, position.line + 1, 1};
        else if ((yaml[i] & 0xc0) != 0x80)
            position.column++;
    }
    return position;
}

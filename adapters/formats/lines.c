#include "adapters/formats/lines.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/input.h"

enum { QUOTED_BYTES = 60 };

struct lines lines_of(const struct text *content)
{
    return (struct lines){.rest = text_string(content)};
}

char *lines_next(struct lines *lines)
{
    if (string_starts_with(lines->rest, BYTE_ORDER_MARK))
        lines->rest += strlen(BYTE_ORDER_MARK);
    if (!*lines->rest)
        return NULL;
    size_t length = strcspn(lines->rest, "\r\n");
    text_truncate(&lines->line, 0);
    text_append_bytes(&lines->line, lines->rest, length);
    text_trim_end(&lines->line);
    const char *end = lines->rest + length;
    size_t returns = strspn(end, "\r");
    lines->unended = !*end;
    lines->rest = end[returns] == '\n' ? end + returns + 1 : end + (returns > 0);
    lines->number++;
    return lines->line.data;
}

char *lines_next_filled(struct lines *lines)
{
    char *line;
    while ((line = lines_next(lines)) && (!*line || *line == '#')) {
    }
    return line;
}

bool lines_refuse(const struct lines *lines, const char *expected, struct error *err)
{
    /* Parsing may have cut the line into words. */
    AUTO(text) quote = {0};
    for (size_t i = 0; i < lines->line.length && i < QUOTED_BYTES; i++)
        text_printf(&quote, "%c",
                    (unsigned char)lines->line.data[i] < ' ' ? ' ' : lines->line.data[i]);
    error_set(err, "line %zu should be %s, but is '%s%s'", lines->number, expected,
              text_string(&quote), lines->line.length > QUOTED_BYTES ? "..." : "");
    return error_append(err, lines->unended ? "; the file is cut short there, so write it again"
                                            : "; correct or remove that line");
}

bool lines_allow_depth(const struct lines *lines, size_t depth, struct error *err)
{
    return depth <= DEEPEST_STACK_IN_FILE ||
           error_set(err,
                     "on line %zu a stack is past the limit of %d frames; cut it, or collapse its "
                     "recursion",
                     lines->number, DEEPEST_STACK_IN_FILE);
}

void lines_release(struct lines *lines)
{
    text_release(&lines->line);
}

char *word_take_last(char *line)
{
    char *word = line + strlen(line);
    while (word > line && !isblank((unsigned char)word[-1]))
        word--;
    if (word == line)
        return NULL;
    char *end = word;
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return word;
}

bool word_as_amount(const char *word, double *amount)
{
    if (!word || !isdigit((unsigned char)word[0]) || word[strspn(word, "0123456789.eE+-")])
        return false;
    char *end;
    *amount = strtod(word, &end);
    return !*end && *amount < (double)UINT64_MAX;
}

bool word_as_count(const char *word, uint64_t *count)
{
    if (!word || !isdigit((unsigned char)word[0]))
        return false;
    char *end;
    errno = 0;
    *count = strtoull(word, &end, 10);
    return !*end && !errno;
}

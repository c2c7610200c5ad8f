#include "adapters/formats/results/printed.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <unistr.h>

#include "adapters/formats/results/numeral.h"

#define LOG_TIME "2[0-9][0-9][0-9]-[01]?-[0-3]?T??:??:??.???????Z"

/* By ECMA-48. Some terminals end a colour with a shift-in. */
static size_t control_length(const char *text)
{
    if (*text != '\033')
        return *text == '\017';
    size_t length = text[1] == '[' ? 2 : 1;
    char first_final = length == 2 ? '@' : '0';
    while (text[length] >= ' ' && text[length] < first_final)
        length++;
    return length + (text[length] != '\0');
}

char *printed_next(struct lines *lines)
{
    char *line = lines_next(lines);
    if (!line)
        return NULL;
    const char *in = line;
    if (*line == '2' && (!fnmatch(LOG_TIME " *", line, 0) || !fnmatch(LOG_TIME, line, 0)))
        in = strchr(line, 'Z') + 1;
    in += in > line && *in;
    char *out = line;
    for (size_t length; *in; in += length ? length : 1)
        if (!(length = control_length(in)))
            *out++ = *in;
    text_truncate(&lines->line, (size_t)(out - line));
    text_trim_end(&lines->line);
    return line;
}

bool printed_any(const struct text *content, const char *hint, bool (*test)(const char *line))
{
    if (!strstr(text_string(content), hint))
        return false;
    AUTO(lines) lines = lines_of(content);
    for (const char *line; (line = printed_next(&lines));)
        if (strstr(line, hint) && test(line))
            return true;
    return false;
}

const char *printed_skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

const char *printed_last(const char *text, const char *label)
{
    const char *last = NULL;
    for (; (text = strstr(text, label)); text++)
        last = text;
    return last;
}

char *printed_trimmed(const char *start, const char *end)
{
    while (start < end && isblank((unsigned char)*start))
        start++;
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    return alloc_substring(start, end > start ? (size_t)(end - start) : 0);
}

const char *printed_column(const char *line, size_t characters)
{
    for (; characters && *line; characters--) {
        int length = u8_strmblen((const uint8_t *)line);
        line += length > 0 ? length : 1;
    }
    return line;
}

bool printed_take(const char **at, const char *literal)
{
    const char *text = printed_skip_blanks(*at);
    if (!string_starts_with(text, literal))
        return false;
    *at = text + strlen(literal);
    return true;
}

bool printed_take_amount(const char **at, bool grouped, struct amount *amount)
{
    const char *text = printed_skip_blanks(*at);
    struct numeral numeral;
    if (!isdigit((unsigned char)*text) || !numeral_scan(text, &numeral) ||
        !numeral_value(&numeral, !grouped && strchr(numeral.body, ',') ? ',' : '.', &amount->value))
        return false;
    text = printed_skip_blanks(numeral.rest);
    size_t length = strcspn(text, " \t]");
    if (text == numeral.rest || !length || length >= sizeof amount->unit ||
        isdigit((unsigned char)*text))
        return false;
    *(char *)mempcpy(amount->unit, text, length) = '\0';
    *at = text + length;
    return true;
}

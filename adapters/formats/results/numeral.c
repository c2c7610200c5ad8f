#include "adapters/formats/results/numeral.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\u2212"

/* The last is Latin-1's no-break space, which perf prints in such locales. */
static const char *const separators[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", "\xa0"};

/* The length of a separator that a group of three digits follows, or 0. */
static size_t separator_length(const char *text)
{
    FOR_EACH (separator, separators, COUNT_OF(separators))
        if (*text == **separator && string_starts_with(text, *separator) &&
            strspn(text + strlen(*separator), DIGITS) == 3)
            return strlen(*separator);
    return 0;
}

static const char *scan_exponent(const char *text, struct numeral *numeral)
{
    numeral->exponent[0] = '\0';
    if (*text != 'e' && *text != 'E')
        return text;
    size_t start = text[1] == '+' || text[1] == '-' ? 2 : 1;
    size_t length = start + strspn(text + start, DIGITS);
    if (length == start || length >= sizeof numeral->exponent)
        return text;
    *(char *)mempcpy(numeral->exponent, text, length) = '\0';
    return text + length;
}

bool numeral_scan(const char *text, struct numeral *numeral)
{
    bool minus_sign = string_starts_with(text, MINUS_SIGN);
    numeral->body[0] = minus_sign || *text == '-' ? '-' : '+';
    char *out = numeral->body + 1;
    text += minus_sign ? strlen(MINUS_SIGN) : *text == '-' || *text == '+';
    for (size_t length; out + 1 < numeral->body + sizeof numeral->body; text += length) {
        bool punctuation = *text == '.' || *text == ',';
        length = 1;
        if (isdigit((unsigned char)text[punctuation]))
            *out++ = *text;
        else if (out > numeral->body + 1 && (length = separator_length(text)))
            *out++ = '_';
        else
            break;
    }
    *out = '\0';
    numeral->rest = scan_exponent(text, numeral);
    return out > numeral->body + 1 && !isdigit((unsigned char)*text);
}

char numeral_mark(const struct numeral *numeral)
{
    const char *digits = numeral->body + 1;
    const char *first = strpbrk(digits, ".,");
    if (!first)
        return 0;
    char other = *first == '.' ? ',' : '.';
    if (strpbrk(first + 1, ".,"))
        return other;
    bool could_group = first > digits && first - digits <= 3 && *digits != '0' &&
                       strlen(first + 1) == 3 && !numeral->exponent[0];
    return (char)(could_group ? 0 : *first);
}

bool numeral_is_ambiguous(const struct numeral *numeral)
{
    return strpbrk(numeral->body, ".,") && !numeral_mark(numeral);
}

/* Groups have three digits; in India all but the last have two. */
static bool is_well_grouped(const char *digits, const char *end)
{
    size_t size = strspn(digits, DIGITS);
    if (digits + size == end)
        return true;
    if (size < 1 || size > 3 || *digits == '0')
        return false;
    for (digits += size; digits < end; digits += size) {
        size = strspn(++digits, DIGITS);
        if (size != 3 && (size != 2 || digits + size == end))
            return false;
    }
    return true;
}

bool numeral_value(const struct numeral *numeral, char mark, double *value)
{
    const char *point = strchrnul(numeral->body, mark);
    if (!is_well_grouped(numeral->body + 1, point) || (*point && strpbrk(point + 1, ".,_")))
        return false;
    char plain[sizeof numeral->body + sizeof numeral->exponent];
    char *out = plain;
    for (const char *in = numeral->body; *in; in++) {
        if (in == point)
            *out++ = '.';
        else if (in == numeral->body || isdigit((unsigned char)*in))
            *out++ = *in;
    }
    memcpy(out, numeral->exponent, strlen(numeral->exponent) + 1);
    *value = strtod(plain, NULL);
    return isfinite(*value);
}

bool numeral_read_plain(const char *text, double *value)
{
    struct numeral numeral;
    return numeral_scan(text, &numeral) && !*numeral.rest && !strpbrk(numeral.body, ",_") &&
           numeral_value(&numeral, '.', value);
}

char numeral_read_ungrouped(const char *text, double *value, const char **rest)
{
    struct numeral numeral;
    if (!numeral_scan(text, &numeral))
        return 0;
    char mark = strchr(numeral.body, ',') ? ',' : '.';
    *rest = numeral.rest;
    return (char)(numeral_value(&numeral, mark, value) ? mark : 0);
}

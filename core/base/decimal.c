#include "core/base/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Nearly every sample is a whole number, or whole nanoseconds, for which printf is slow. */
static bool append_if_plain(struct text *out, double number)
{
    double size = fabs(number);
    int decimals = size == floor(size) ? 0 : 9;
    double scale = decimals ? 1e9 : 1;
    double scaled = round(size * scale);
    if (!(scaled < (decimals ? 1e15 : 0x1p62)) || scaled / scale != size)
        return false;
    uint64_t units = (uint64_t)scaled;
    for (; decimals && units % 10 == 0; decimals--)
        units /= 10;
    char digits[32];
    char *first = digits + sizeof digits;
    do {
        *--first = (char)('0' + units % 10);
        units /= 10;
        if (--decimals == 0)
            *--first = '.';
    } while (units || decimals >= 0);
    if (number < 0)
        *--first = '-';
    text_append_bytes(out, first, (size_t)(digits + sizeof digits - first));
    return true;
}

static void append(struct text *out, double number, int most_digits)
{
    if (append_if_plain(out, number))
        return;
    char digits[32];
    int precision = 15;
    do
        snprintf(digits, sizeof digits, "%.*g", precision, number);
    while (precision++ < most_digits && strtod(digits, NULL) != number);
    text_append(out, digits);
}

void decimal_append_exact(struct text *out, double number)
{
    append(out, number, 17);
}

void decimal_append_rounded(struct text *out, double number)
{
    append(out, number, fabs(number) < 1e308 ? 15 : 17); /* else it could round up to infinity */
}

/* Up to 15 digits and their power of ten are both exact, so one division rounds correctly. */
double decimal_read(const char *text, const char **end)
{
    double units = 0;
    double scale = 0; /* until the point */
    int digits = 0;
    const char *at = text;
    for (; digits <= 15 && ((*at >= '0' && *at <= '9') || (*at == '.' && scale == 0)); at++) {
        if (*at == '.') {
            scale = 1;
            continue;
        }
        units = units * 10 + (*at - '0');
        scale *= 10;
        digits++;
    }
    if (digits && digits <= 15 && (!*at || *at == ',' || *at == ']')) {
        *end = at;
        return scale > 0 ? units / scale : units;
    }
    char *rest;
    double number = strtod(text, &rest);
    *end = rest;
    return number;
}

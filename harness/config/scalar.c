#include "harness/config/scalar.h"

#include <ctype.h>
#include <string.h>

#include "core/base/alloc.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MOST_DIGITS = 24 };

struct unit {
    const char *names[6];
    double worth;
};

static const struct unit milliseconds[] = {
    {{"ms", "msec"}, 1},
    {{"s", "sec", "secs", "second", "seconds"}, 1e3},
    {{"m", "min", "mins", "minute", "minutes"}, 60e3},
    {{"h", "hr", "hour", "hours"}, 3600e3},
};

static const struct unit sizes[] = {
    {{"B"}, 1},
    {{"kB"}, 1e3},
    {{"MB"}, 1e6},
    {{"GB"}, 1e9},
    {{"TB"}, 1e12},
    {{"KiB", "K"}, 0x1p10},
    {{"MiB", "M"}, 0x1p20},
    {{"GiB", "G"}, 0x1p30},
    {{"TiB", "T"}, 0x1p40},
};

/* Word processors put a no-break space, wide or narrow, before a unit. */
static const char *skip_spaces(const char *text)
{
    for (;;) {
        if (*text == ' ' || *text == '\t')
            text++;
        else if (strncmp(text, "\u00a0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\u202f", 3) == 0)
            text += 3;
        else
            return text;
    }
}

/* digits / divisor. Kept apart, so that scaling it rounds once: 0.7% is exactly 0.007. */
struct decimal {
    double digits;
    double divisor;
};

/* Not strtod(), which follows the locale and takes "nan", "-1" and "0x10". */
static bool take_decimal(const char **cursor, struct decimal *number)
{
    const char *text = skip_spaces(*cursor);
    *number = (struct decimal){0, 1};
    size_t count = 0;
    for (bool fraction = false;; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
        } else if (isdigit((unsigned char)*text)) {
            number->digits = number->digits * 10 + (*text - '0');
            number->divisor *= fraction ? 10 : 1;
            count++;
        } else {
            break;
        }
    }
    *cursor = skip_spaces(text);
    return count > 0 && count <= MOST_DIGITS;
}

/* 0 when there is no known unit. */
static double take_unit(const char **cursor, const struct unit *units, size_t count)
{
    size_t length = strspn(*cursor, LETTERS);
    AUTO_FREE char *name = alloc_substring(*cursor, length);
    *cursor = skip_spaces(*cursor + length);
    FOR_EACH (unit, units, count)
        if (scalar_choice(name, unit->names) >= 0)
            return unit->worth;
    return 0;
}

bool scalar_integer(const char *text, int minimum, int maximum, int *value)
{
    struct decimal number;
    if (!take_decimal(&text, &number) || *text || number.divisor > 1 || number.digits < minimum ||
        number.digits > maximum)
        return false;
    *value = (int)number.digits;
    return true;
}

bool scalar_boolean(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int index = scalar_choice(text, words);
    if (index >= 0)
        *value = index % 2;
    return index >= 0;
}

bool scalar_duration(const char *text, double *seconds)
{
    double total = 0;
    bool first = true;
    do {
        struct decimal number;
        if (!take_decimal(&text, &number))
            return false;
        double unit_ms =
            first && !*text ? 1e3 : take_unit(&text, milliseconds, COUNT_OF(milliseconds));
        if (unit_ms <= 0)
            return false;
        total += number.digits * unit_ms / (number.divisor * 1e3);
        first = false;
    } while (*text);
    *seconds = total;
    return true;
}

bool scalar_size(const char *text, double *bytes)
{
    struct decimal number;
    if (!take_decimal(&text, &number))
        return false;
    double unit = !*text && number.digits == 0 ? 1 : take_unit(&text, sizes, COUNT_OF(sizes));
    if (unit <= 0 || *text)
        return false;
    *bytes = number.digits * unit / number.divisor;
    return true;
}

bool scalar_percent(const char *text, bool sign_required, double *fraction)
{
    struct decimal number;
    if (!take_decimal(&text, &number))
        return false;
    bool has_sign = *text == '%';
    if ((sign_required && !has_sign) || *skip_spaces(text + has_sign))
        return false;
    *fraction = number.digits / (number.divisor * 100);
    return true;
}

bool scalar_is_off(const char *text)
{
    static const char *const words[] = {"off", "no", "false", "none", NULL};
    return scalar_choice(text, words) >= 0;
}

int scalar_choice(const char *text, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(text, words[i]) == 0)
            return i;
    return -1;
}

bool scalar_is_identifier(const char *text, const char *also)
{
    AUTO_FREE char *allowed = alloc_format("%s%s", LETTERS DIGITS "_", also);
    return strspn(text, LETTERS "_") && !text[strspn(text, allowed)];
}

bool scalar_is_label(const char *text)
{
    for (const char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            return false;
    return *skip_spaces(text);
}

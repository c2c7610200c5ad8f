#include "core/run/quantity.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/metric.h"
#include "core/run/units.h"

#define DIGITS "0123456789"

static size_t word_length(const char *text)
{
    size_t length = 0;
    for (;;) {
        const char *at = text + length;
        if (string_starts_with(at, "\u00b5") || string_starts_with(at, "\u03bc"))
            length += strlen("\u00b5");
        else if (isalpha((unsigned char)*at) || *at == '%' ||
                 (*at == '/' && isalpha((unsigned char)at[1])))
            length++;
        else
            return length;
    }
}

/* The factor of a prefix that stands alone or before a unit that is only ever counted, or 1. */
static double multiplier(const char *name)
{
    static const char prefixes[] = "KMGT";
    static const char *const counted[] = {"",    "b",   "bit", "bits", "bps",  "Hz",    "op",
                                          "ops", "req", "rps", "qps",  "flop", "flops", "IOPS"};
    const char *prefix = *name ? strchr(prefixes, *name == 'k' ? 'K' : *name) : NULL;
    if (!prefix)
        return 1;
    bool binary = name[1] == 'i';
    const char *rest = name + 1 + binary;
    size_t length = strcspn(rest, "/");
    FOR_EACH (each, counted, COUNT_OF(counted))
        if (strlen(*each) == length && !strncasecmp(rest, *each, length))
            return pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return 1;
}

static bool is_time_or_size(const char *name)
{
    AUTO_FREE char *top = alloc_substring(name, strcspn(name, "/"));
    return string_equal(top, UNIT_SECONDS) || string_equal(top, UNIT_BYTES);
}

/* What may stand between a number and its unit: blanks, and a terminal's colours. */
static const char *skip_gap(const char *at)
{
    for (;;) {
        at += strspn(at, " \t");
        size_t codes = string_starts_with(at, "\033[") ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (codes && at[codes] == 'm')
            at += codes + 1;
        else if (string_starts_with(at, "\u00a0"))
            at += strlen("\u00a0");
        else
            return at;
    }
}

bool quantity_read(const char *text, struct quantity *quantity)
{
    char *end;
    double number = strtod(text, &end);
    *quantity = (struct quantity){number, .length = (size_t)(end - text)};
    if (end == text)
        return false;
    for (double total = 0, limit = INFINITY;;) {
        const char *start = skip_gap(end);
        AUTO_FREE char *word = alloc_substring(start, word_length(start));
        const char *after = start + strlen(word);
        /* A word such as the s in "n=12 s=4" is the label of the next number. */
        if (!*word || (start > end && *after && strchr("=:_", *after)))
            break;
        AUTO(unit) unit = unit_of(start == end && string_equal(word, "m") ? "min" : word);
        bool physical = is_time_or_size(unit.name);
        double factor = physical ? 1 : multiplier(unit.name);
        bool scales = physical || factor != 1 || unit.times != unit.over;
        double size = unit_convert(&unit, 1);
        if ((quantity->unit && (!string_equal(unit.name, UNIT_SECONDS) || size >= limit)) ||
            (!scales && !strpbrk(word, "/%")))
            break;
        total += unit_convert(&unit, number) * factor;
        quantity->value = total;
        quantity->scaled = scales;
        quantity->length = (size_t)(after - text);
        alloc_replace(&quantity->unit, physical ? alloc_string(unit.name) : NULL);
        /* A duration may go on in smaller units, as 1m30s and 1m 30s do. After seconds and a
         * space, another column starts. */
        limit = size;
        after += size >= 60 && *after == ' ';
        if (!string_equal(unit.name, UNIT_SECONDS) || !isdigit((unsigned char)*after))
            break;
        number = strtod(after, &end);
    }
    return isfinite(quantity->value);
}

static const char *back_over(const char *text, const char *at, const char *characters)
{
    while (at > text && strchr(characters, at[-1]))
        at--;
    return at;
}

static char *ungroup(const char *text, const char *part, const char **end)
{
    const char *start = back_over(text, part, DIGITS ",");
    const char *stop = back_over(start, start + strspn(start, DIGITS ","), ",");
    AUTO_FREE char *grouped = alloc_substring(start, (size_t)(stop - start));
    if (stop <= part || (start > text && (isalpha((unsigned char)start[-1]) || start[-1] == '.')) ||
        fnmatch("[1-9]?([0-9])?([0-9])+(,[0-9][0-9][0-9])", grouped, FNM_EXTMATCH) != 0)
        return NULL;
    struct text plain = {0};
    if (*end < stop)
        *end = stop;
    for (; start < *end; start++)
        if (*start != ',')
            text_append_char(&plain, *start);
    return text_take(&plain);
}

static char *add_minutes(const char *text, const char *part, const char *end)
{
    const char *start = part;
    for (int larger_units = 0; larger_units < 2; larger_units++) {
        const char *unit_end = back_over(text, start, " ");
        const char *unit = back_over(text, unit_end, "hmin");
        const char *number_end = back_over(text, unit, " ");
        const char *number = back_over(text, number_end, DIGITS);
        if (unit < unit_end && number < number_end)
            start = number;
    }
    AUTO(quantity) whole = {0};
    if (start >= part || *end != 's' || !quantity_read(start, &whole) ||
        start + whole.length <= end || whole.value == strtod(part, NULL))
        return NULL;
    return alloc_format("%.15g", whole.value);
}

char *quantity_complete(const char *text, const char *part, const char **end, bool grouped)
{
    char *whole = grouped ? ungroup(text, part, end) : NULL;
    return whole ? whole : add_minutes(text, part, *end);
}

void quantity_convert(struct quantity *quantity, const char *unit)
{
    AUTO(unit) wanted = unit_of(unit);
    if (!string_equal(wanted.name, quantity->unit))
        return;
    quantity->value = quantity->value * wanted.over / wanted.times;
    alloc_replace(&quantity->unit, alloc_string(unit));
}

void quantity_release(struct quantity *quantity)
{
    free(quantity->unit);
    *quantity = (struct quantity){0};
}

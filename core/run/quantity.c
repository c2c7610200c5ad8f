#include "core/run/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/metric.h"
#include "core/run/units.h"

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

bool quantity_read(const char *text, struct quantity *quantity)
{
    char *end;
    double number = strtod(text, &end);
    *quantity = (struct quantity){number, .length = (size_t)(end - text)};
    if (end == text)
        return false;
    for (double total = 0;;) {
        const char *start = end + strspn(end, " \t");
        start += string_starts_with(start, "\u00a0") ? strlen("\u00a0") : 0;
        AUTO_FREE char *word = alloc_substring(start, word_length(start));
        const char *after = start + strlen(word);
        /* A word such as the s in "n=12 s=4" is the label of the next number. */
        if (!*word || (start > end && *after && strchr("=:_", *after)))
            break;
        AUTO(unit) unit = unit_of(start == end && string_equal(word, "m") ? "min" : word);
        bool physical = is_time_or_size(unit.name);
        double factor = physical ? 1 : multiplier(unit.name);
        bool scales = physical || factor != 1 || unit.times != unit.over;
        if ((quantity->unit && !string_equal(unit.name, UNIT_SECONDS)) ||
            (!scales && !strpbrk(word, "/%")))
            break;
        total += unit_convert(&unit, number) * factor;
        quantity->value = total;
        quantity->scaled = scales;
        quantity->length = (size_t)(after - text);
        alloc_replace(&quantity->unit, physical ? alloc_string(unit.name) : NULL);
        /* A duration may go on, as 1m30s does. After a space, another column might start. */
        if (!string_equal(unit.name, UNIT_SECONDS) || !isdigit((unsigned char)*after))
            break;
        number = strtod(after, &end);
    }
    return isfinite(quantity->value);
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

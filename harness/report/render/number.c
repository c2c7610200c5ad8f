#include "harness/report/render/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/metric.h"

struct figure figure_format(const char *format, ...)
{
    struct figure figure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

static PRINTF_LIKE(2, 3) struct figure figure_of(double value, const char *format, ...)
{
    struct figure figure = {"-"};
    va_list arguments;
    va_start(arguments, format);
    if (isfinite(value))
        vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

struct figure number_grouped(double value, int decimals)
{
    if (!(fabs(value) < 1e21))
        return figure_of(value, "%.4g", value);
    struct figure plain = figure_of(value, "%.*f", decimals, value);
    struct figure grouped = {""};
    size_t whole = strcspn(plain.text, ".");
    char *next = grouped.text;
    for (size_t i = 0; plain.text[i]; i++) {
        if (i && i < whole && (whole - i) % 3 == 0 && plain.text[i - 1] != '-')
            *next++ = ',';
        *next++ = plain.text[i];
    }
    return grouped;
}

static struct figure four_digits(double value)
{
    double size = fabs(value);
    if (size < 0.1)
        return figure_of(value, "%.4g", value);
    return number_grouped(value, (size < 10) + (size < 100) + (size < 1000));
}

static struct figure scaled(double value, double step, const char *const *units)
{
    for (; fabs(value) >= step && units[1]; units++)
        value /= step;
    return figure_of(value, "%s %s", four_digits(value).text, *units);
}

struct figure number_quantity(double value, const char *unit)
{
    static const char *const times[] = {"ns", "µs", "ms", "s", NULL};
    static const char *const sizes[] = {"KiB", "MiB", "GiB", "TiB", NULL};
    static const char *const millions[] = {"M", "G", "T", "P", NULL};
    if (string_equal(unit, UNIT_SECONDS))
        return value == 0 ? figure_of(value, "0 s") : scaled(value * 1e9, 1000, times);
    if (string_equal(unit, UNIT_BYTES))
        return fabs(value) < 10000 ? figure_of(value, "%s B", number_grouped(value, 0).text)
                                   : scaled(value / 1024, 1024, sizes);
    if (string_equal(unit, UNIT_FRACTION))
        return figure_of(value, "%.1f%%", 100 * value);
    if (string_equal(unit, UNIT_BYTES "/s"))
        return figure_of(value, "%s/s", number_quantity(value, UNIT_BYTES).text);
    if (unit && string_ends_with(unit, "/s") && fabs(value) >= 1e6)
        return figure_of(value, "%s %s", scaled(value / 1e6, 1000, millions).text, unit);
    struct figure bare = value == floor(value) ? number_grouped(value, 0) : four_digits(value);
    return !unit || !*unit || string_equal(unit, UNIT_COUNT)
               ? bare
               : figure_of(value, "%s %s", bare.text, unit);
}

struct figure number_delta(double value, const char *unit)
{
    return figure_of(value, "%s%s", value < 0 ? "" : "+", number_quantity(value, unit).text);
}

struct figure number_change(double fraction)
{
    double percent = fabs(fraction) < NUMBER_LEAST_CHANGE ? 0 : 100 * fraction;
    return figure_of(fraction, "%+.*f%%", (fabs(percent) < 10) + (fabs(percent) < 100), percent);
}

struct figure number_percent(double fraction)
{
    return figure_of(fraction, fabs(fraction) < 0.1 ? "%.2g%%" : "%.0f%%", 100 * fraction);
}

struct figure number_duration(double seconds)
{
    if (seconds < 120)
        return figure_of(seconds, "%.0fs", ceil(seconds));
    return seconds < 7200 ? figure_of(seconds, "%.0fm", ceil(seconds / 60))
                          : figure_of(seconds, "%.0fh", ceil(seconds / 3600));
}

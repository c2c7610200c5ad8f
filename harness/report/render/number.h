/* Numbers as people read them, the same in every locale. What is not finite is a dash. */
#pragma once

#include "core/base/alloc.h"

/* Returned by value: `number_change(x).text` lasts to the end of its statement. */
struct figure {
    char text[96];
};

struct figure figure_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* 1,234,567.89 */
struct figure number_grouped(double value, int decimals);
/* 612.3 ms, 14.20 MiB, 1,234,567, 31.0%: by the metric's unit. The unit is not escaped. */
struct figure number_quantity(double value, const char *unit);
/* The same with a sign. */
struct figure number_delta(double value, const char *unit);
/* +2.10% for 0.021, and +0.00% for anything under the least. */
#define NUMBER_LEAST_CHANGE 0.00005
struct figure number_change(double fraction);
/* 2.1% for 0.021 */
struct figure number_percent(double fraction);
/* 45s, 3m or 2h, rounded up, as a flag would take it. */
struct figure number_duration(double seconds);

/* A number that a program printed with its unit: 900us, 1.2 GiB, 3.4k, 1m30s, 12 MB/s. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct quantity {
    double value;
    char *unit;    /* "s", "bytes", or a rate of those; NULL for a plain or multiplied number */
    bool scaled;   /* it has a unit, or its value is not the number that was written */
    size_t length; /* of the text that it took, with any % or rate that changes nothing */
};

/* False if `text` does not start with a number. What follows it is left, unless it is a unit. */
bool quantity_read(const char *text, struct quantity *quantity);
/* Expresses it in `unit`, as written in a config, if that measures the same thing. */
void quantity_convert(struct quantity *quantity, const char *unit);
void quantity_release(struct quantity *quantity);

/* The whole of a number of which `text` holds only a piece from `part` to `*end`: 1950 for either
 * half of 1,950 if commas may be `grouped`, and 62 for the 2 of 1m2s. `*end` moves to its end.
 * NULL if the piece is all of it. */
char *quantity_complete(const char *text, const char *part, const char **end, bool grouped);

/* Numbers as any locale writes them: 1,234.5, 1.234,5, 1 234,5, 1'234.5, 2,04,07,428, 1,5E-3. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NUMERAL_MOST_CHARACTERS = 400 }; /* any double, in %f */

struct numeral {
    /* Its sign and digits, with '.' and ',' as written and '_' for any other separator. */
    char body[NUMERAL_MOST_CHARACTERS];
    char exponent[8];
    const char *rest; /* what follows it */
};

/* False if `text` does not start with one. */
bool numeral_scan(const char *text, struct numeral *numeral);
/* The decimal mark that it proves, or 0: "5" and "1,234" prove none, "1,234,567" proves '.'. */
char numeral_mark(const struct numeral *numeral);
/* Whether it has a point or a comma that could be read either way. */
bool numeral_is_ambiguous(const struct numeral *numeral);
/* False if it is no number where `mark` is the decimal mark. Past a double's range too. */
bool numeral_value(const struct numeral *numeral, char mark, double *value);
/* A whole string that is a number with a decimal point. */
bool numeral_read_plain(const char *text, double *value);
/* Reads the start of the text, where the only mark in a number is the decimal one. Gives that mark,
 * or 0 if it is no number. */
char numeral_read_ungrouped(const char *text, double *value, const char **rest);

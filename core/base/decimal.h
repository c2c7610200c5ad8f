/* Numbers as files hold them. */
#pragma once

#include "core/base/text.h"

/* Appends few digits, from which strtod() gives this very number. If it is finite, it is JSON. */
void decimal_append_exact(struct text *out, double number);
/* The same to 15 digits, for a number that was computed, and whose last bits are noise. */
void decimal_append_rounded(struct text *out, double number);
/* As strtod(), and several times quicker on what the functions above mostly write. */
double decimal_read(const char *text, const char **end);

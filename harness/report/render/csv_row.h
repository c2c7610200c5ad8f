/* A row of CSV: its fields, each with a comma after it, and then its end. */
#pragma once

#include "core/base/intern.h"

/* A NULL string is an empty field, and so is a number that is not finite. */
#define CSV_TEXTS(out, ...) csv_texts(out, TUPLE(__VA_ARGS__))
void csv_texts(struct text *out, const char *const *texts, size_t count);
#define CSV_NUMBERS(out, ...)                                                                      \
    csv_numbers(out, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))
void csv_numbers(struct text *out, const double *numbers, size_t count);
void csv_end_row(struct text *out);
const char *csv_truth(bool truth);

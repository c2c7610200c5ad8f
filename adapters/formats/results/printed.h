/* What a harness prints for people, as a terminal or a CI log keeps it. */
#pragma once

#include "adapters/formats/lines.h"

struct amount {
    double value;
    char unit[32];
};

/* As lines_next(), less colours, cursor moves and the time that a GitHub log puts first. */
char *printed_next(struct lines *lines);
/* Whether `test` holds for any line. `hint`, which no colour splits, is in every such line. */
bool printed_any(const struct text *content, const char *hint, bool (*test)(const char *line));

const char *printed_skip_blanks(const char *text);
/* As strstr(), but the last: a benchmark's name may hold a label too. */
const char *printed_last(const char *text, const char *label);
/* The text from `start` to `end`, less blanks at both ends. The caller frees it. */
char *printed_trimmed(const char *start, const char *end);
/* The line from that many characters on, or its end. */
const char *printed_column(const char *line, size_t characters);

/* These pass blanks and then the thing itself, and move *at only if it is there. */
bool printed_take(const char **at, const char *literal);
/* A number and a word. If `grouped`, commas group thousands; else one is a decimal mark. */
bool printed_take_amount(const char **at, bool grouped, struct amount *amount);

/* Keeps users' text as text, wherever it is shown. Each function appends valid UTF-8. */
#pragma once

#include "core/text.h"

/* Bytes that are not UTF-8 become \xNN, and nothing else changes. */
void escape_invalid(struct text *out, const char *string);
/* On one line: control characters, which could steer a terminal, are spelt out too. */
void escape_line(struct text *out, const char *string);
/* Keeps line ends and tabs, and puts `indent` after each line end. */
void escape_lines(struct text *out, const char *string, const char *indent);

/* These are on one line too. */
void escape_markdown(struct text *out, const char *string);
void escape_xml(struct text *out, const char *string);
/* A whole field, which no spreadsheet will take for a formula. */
void escape_csv(struct text *out, const char *string);

/* The terminal columns that escaped text takes. */
size_t display_width(const char *escaped);

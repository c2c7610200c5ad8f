/* Keeps users' text as text, wherever it is shown. Each function appends valid UTF-8. */
#pragma once

#include "core/base/text.h"

/* Bytes that are not UTF-8 become \xNN, and nothing else changes. */
void escape_invalid(struct text *out, const char *string);
/* On one line: control characters, which could steer a terminal, are spelt out too. */
void escape_line(struct text *out, const char *string);
/* Keeps line ends and tabs, and puts `indent` after each line end. */
void escape_lines(struct text *out, const char *string, const char *indent);
/* Keeps them too. */
void escape_xml_lines(struct text *out, const char *string);

/* These are on one line too. */
void escape_markdown(struct text *out, const char *string);
/* Where a block could start, so that "1. a" or "- a" opens no list, and GitLab does not take
 * "/close" for a quick action. */
void escape_markdown_block(struct text *out, const char *string);
void escape_xml(struct text *out, const char *string);
/* A whole field, which no spreadsheet will take for a formula. */
void escape_csv(struct text *out, const char *string);

/* Where a log has got to. Zeroed, it is at the start of a line. */
struct log_position {
    size_t marks; /* the visible ASCII characters on this line */
    size_t hashes;
    bool after_colon;
};

/* GitHub's runner obeys a line that starts with :: or has ##[ anywhere. This spells the last
 * character of either as \uNNNN, which leaves JSON's meaning alone. Other bytes pass as they are,
 * and the text may come in pieces. */
void escape_log(struct text *out, const char *bytes, size_t length, struct log_position *position);

/* The terminal columns that escaped text takes. */
size_t display_width(const char *escaped);

/* Walks the lines of a text file, whatever ends them, and parses the words of one. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/text.h"

enum { DEEPEST_STACK_IN_FILE = 1 << 16 };

struct lines {
    const char *rest;
    struct text line; /* the current one, less its end and any trailing space; free to modify */
    size_t number;
    bool unended; /* it is the last, and has no line end */
};

/* `content` must outlive the result. */
struct lines lines_of(const struct text *content);
/* NULL after the last. */
char *lines_next(struct lines *lines);
/* The same, passing over blank lines and those that start with '#'. */
char *lines_next_filled(struct lines *lines);
/* Says what the current line should have been, and quotes it. Returns false. */
bool lines_refuse(const struct lines *lines, const char *expected, struct error *err);
/* Whether a stack may have `depth` frames on reaching the current line. */
bool lines_allow_depth(const struct lines *lines, size_t depth, struct error *err);
void lines_release(struct lines *lines);

/* Cuts the last word off `line`, with the space before it. NULL if there is none. */
char *word_take_last(char *line);
/* A whole word that is a finite decimal number, not below zero. NULL is none. */
bool word_as_amount(const char *word, double *amount);
/* The same for a whole number. */
bool word_as_count(const char *word, uint64_t *count);

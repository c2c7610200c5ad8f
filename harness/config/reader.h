/* Reading a key's value into its field: one function for each kind of value. */
#pragma once

#include <stdint.h>

#include "harness/config/document.h"
#include "harness/config/params.h"

enum { READER_MAX_NAMES = 256 }; /* in one env, thresholds or metrics */

struct reader {
    const struct key *key;
    const struct params *params;
    size_t *weight_left; /* of DOCUMENT_MAX_WEIGHT, which matrices use up */
    struct error *err;
};

/* Replaces what the field held, or merges into it where the kind of value says so. */
typedef bool read_function(const struct reader *reader, const struct node *value, void *field);

read_function read_integer;    /* int, within the key's bounds */
read_function read_layouts;    /* int: a number, LAYOUTS_AUTO or LAYOUTS_OFF */
read_function read_level;      /* int: a number up to the key's maximum, or a boolean */
read_function read_boolean;    /* bool */
read_function read_choice;     /* an enum: the index in the key's choices */
read_function read_either;     /* bool: whether it is the second of the key's choices */
read_function read_duration;   /* double, seconds above 0 */
read_function read_time_limit; /* double, seconds; 0 for none */
read_function read_size;       /* double, bytes */
read_function read_label;      /* char *, one line */
read_function read_path;       /* char *; null clears it */
read_function read_strings;    /* struct string_list, from one string or a list */
read_function read_inputs;     /* struct string_list of paths inside the repository */
read_function read_env;        /* struct string_list; merges by name */
read_function read_command;    /* struct command */
read_function read_steps;      /* struct command_list */

/* Sets "PATH:LINE:COLUMN: KEY: message", or the message alone for a flag. Returns false. */
bool reader_fail(const struct reader *reader, const struct node *node, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* The same, for a value that is not the `expected` one: shows what it is instead. */
bool reader_expected(const struct reader *reader, const struct node *node, const char *expected);
/* Accepts a map of at most READER_MAX_NAMES names, or null. */
bool reader_expect_names(const struct reader *reader, const struct node *node,
                         const char *expected);
/* A scalar with its params expanded, which the caller frees; NULL on an error. */
char *reader_text(const struct reader *reader, const struct node *node, const char *expected);
/* A pcre2_code for the caller to free, with the number of its groups; NULL on an error. */
void *reader_regex(const struct reader *reader, const struct node *node, const char *pattern,
                   uint32_t *groups);
bool reader_spend(const struct reader *reader, const struct node *node, size_t weight);

/* A list's entries; a lone value counts as a list of one, and null as an empty one. */
size_t reader_item_count(const struct node *node);
const struct node *reader_item(const struct node *node, size_t index);

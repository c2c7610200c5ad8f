/* YAML as a tree that remembers where each value stood. Aliases and merge keys are resolved. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/error.h"

enum {
    DOCUMENT_MAX_BYTES = 4 << 20,
    DOCUMENT_MAX_DEPTH = 32,
    /* A value weighs its text and NODE_WEIGHT, each time that it is used. */
    DOCUMENT_MAX_WEIGHT = 64 << 20,
    NODE_WEIGHT = 64,
};

struct position {
    const char *path; /* NULL: the command line */
    unsigned line;    /* from 1 */
    unsigned column;
};

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

struct member {
    const struct node *key; /* a scalar, unique in its map; NULL in a list */
    const struct node *value;
};

struct node {
    enum node_kind kind;
    bool plain; /* a scalar that may be null or the merge key: it has no quotes, or says so */
    struct position position;
    char *text; /* a scalar as written: its key decides what it means */
    struct member *entries;
    size_t count;
    size_t weight; /* with all that is below it */
};

struct document {
    const struct node *root; /* NULL: the file holds nothing */
    struct node **nodes;
    size_t node_count;
};

/* Borrows `path`. Release the document whatever the outcome. */
bool document_parse(struct document *document, const char *path, const char *yaml, size_t length,
                    struct error *err);
void document_release(struct document *document);

/* Nothing at all, `~` or `null`. */
bool node_is_null(const struct node *node);
const struct node *node_find(const struct node *map, const char *key);

/* Sets "PATH:LINE:COLUMN: message" and returns false. */
bool error_at(struct error *err, struct position position, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The user's text in quotes, for a message: short, on one line, and never a URL, as a webhook's
 * is a secret. */
struct excerpt {
    char text[96];
};
struct excerpt excerpt_of(const char *text);
#define QUOTED(string) (excerpt_of(string).text)

/* Where a source file defines its functions and data, as its indentation shows. That needs no debug
 * information, and reads C and its kin, Rust, Go, Java, JavaScript and Python alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct definition {
    char *name;
    char *scope; /* its own first line and those around it, if they can name its class; else NULL */
    unsigned first_line;
    unsigned last_line;
};

/* By their first lines, so one that is nested follows its outer one. */
struct definitions {
    struct definition *items;
    size_t count;
};

void definitions_find(const char *source, struct definitions *definitions);
/* The innermost one that holds the line, or NULL. */
const struct definition *definitions_at(const struct definitions *definitions, unsigned line);
void definitions_release(struct definitions *definitions);

/* What the source calls a function that a profile names, as `bar` of `Foo` for ns::Foo<T>::bar().
 */
struct source_name {
    char *name;
    char *owner; /* its class, or NULL */
};

struct source_name source_name_of(const char *function);
bool source_name_is_of(const struct source_name *name, const struct definition *definition);
/* Whether the text has the name, as a whole word, before a bracket. */
bool source_name_is_called(const struct source_name *name, const char *text);
void source_name_release(struct source_name *name);

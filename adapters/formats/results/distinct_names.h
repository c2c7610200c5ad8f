/* Keeps apart different things that have one name: the second becomes "NAME #2". */
#pragma once

#include "core/base/intern.h"
#include "core/base/string_list.h"

struct repeats {
    struct intern_table keys;
    size_t *counts;
};

/* How often the tuple has been added, this time included. */
size_t repeats_add(struct repeats *repeats, const char *const *strings, size_t count);
void repeats_release(struct repeats *repeats);

struct distinct_names {
    struct intern_table things;
    struct intern_table given; /* a name for each thing */
    struct repeats wanted;
};

/* Points *name to what this thing is called within `scope`, and notes it if that is another name.
 * Gives the thing's number, from 0 in the order of first appearance. */
size_t distinct_name(struct distinct_names *names, const char *scope, const char **name,
                     const char *identity, struct string_list *notes);
void distinct_names_release(struct distinct_names *names);

/* Which functions and lines the diff between two sides touches. */
#pragma once

#include "adapters/git/diff.h"
#include "core/profile/definitions.h"
#include "harness/measure/sitting.h"

/* Where the diff touches a definition, in the head. */
struct edit {
    bool found;
    const char *file; /* NULL if the head has lost it */
    unsigned line;
};

/* A definition of the head that the diff touches. */
struct edited_body {
    const struct definition *definition;
    struct edit edit;
    char *text; /* less its first line */
};

/* Set the first three, and zero the rest. The diff is read at the first question. */
struct edits {
    const char *repository; /* or NULL */
    const struct sitting_side *sides[DIFF_SIDES];
    struct observer *observer;

    bool loaded;
    bool known;
    bool has_unread_code; /* so no function can be called unchanged */
    struct git_diff diff;
    struct file_definitions {
        struct definitions sides[DIFF_SIDES];
    } * definitions; /* for each file of the diff */
    struct edited_body *bodies;
    size_t body_count;
};

/* False where the sides are commands or variants, and so have no diff. */
bool edits_are_known(struct edits *edits);
/* The rest need that. Paths are from a tree's root. `files` are those in which the function is
 * known to have lines; with none, a definition in any file can be its own. */
struct edit edits_of_function(const struct edits *edits, const char *function,
                              const struct string_list *files);
/* Of the innermost definition around a line of the head, or of that line itself. */
struct edit edits_around_line(const struct edits *edits, const char *file, unsigned line);
bool edits_touch_line(const struct edits *edits, const char *file, unsigned line);
void edits_release(struct edits *edits);

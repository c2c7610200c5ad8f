/* What a function is called: by the user's wish, and so that two builds agree. */
#pragma once

#include "core/base/string_list.h"
#include "core/profile/profile.h"

/* The first member of the struct that holds its rules. */
struct renamer {
    /* The caller frees the result. */
    char *(*apply)(const struct renamer *renamer, const char *name);
};

/* Less what a compiler adds and changes from build to build: hashes, and the suffixes of clones,
 * such as .isra.0. The caller frees it. */
char *function_name_stable(const char *name);

/* Adds a label for each function, for views in which a name alone tells functions apart. With an
 * `other` profile, a function has the same label in both. `other` and `renamer` may be NULL. */
void function_labels(const struct profile *profile, const struct profile *other,
                     const struct renamer *renamer, struct string_list *labels);
/* Such as "cc1 120/121". The caller frees it. */
char *thread_label(const struct profile_thread *thread);

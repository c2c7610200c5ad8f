/* Asks git about many names at once, any of which may mean nothing to it. */
#pragma once

#include "adapters/git/git.h"

/* Fills one zeroed revision for each name; that of a name that is no commit stays zeroed. A name
 * of under 7 hexadecimal digits, as 1234 and c0001 are, may match a hash by chance, so those count
 * only if every name is a commit. */
bool git_look_up(const char *root, const struct string_list *names, struct revision *revisions,
                 struct error *err);

/* A side's tree lacks what git does not track, so what works in the user's checkout may fail there.
 */
#pragma once

#include "adapters/os/child.h"
#include "harness/isolation/redirects.h"

/* Adds advice to *failure if it, `printed` or `command` names such a path. `cwd` is in the side's
 * tree. `redirects` is NULL where there is no such tree, and `command` may be NULL. */
void missing_input_advise(const struct redirects *redirects, const char *cwd, const char *command,
                          const char *printed, char **failure);
/* The same for what a child printed. */
void missing_input_review(const struct redirects *redirects, const char *cwd, const char *command,
                          const struct child_outcome *outcome, char **failure);

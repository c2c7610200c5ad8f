/* Which of the environment's variables may bear on a build. */
#pragma once

#include "harness/config/words.h"

/* It differs between two shells or two CI jobs, and is no setting of a build. */
bool variable_is_volatile(const char *name);
/* It describes the user or the session, which build files mention for other reasons than speed. */
bool variable_is_ambient(const char *name);
/* A compiler, build tool or runtime reads it unasked. */
bool variable_is_of_toolchain(const char *name);
bool variable_seems_secret(const char *name);

/* Adds, sorted, every word that could name a variable in the build's steps, in the usual build
 * files at `root`, and in the scripts and build files that those lead to. */
void variables_named_by_build(const struct config *config, const char *root,
                              struct string_list *names);

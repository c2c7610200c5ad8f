/* Python's editable installs: files in site-packages that name a project's folder. */
#pragma once

#include "core/base/string_list.h"

/* If `file` is one, adds PYTHONPATH=FOLDER for each folder that it names under `from`, but as under
 * `to`. PYTHONPATH comes before site-packages, and before the finders that these install. */
void editable_list(const char *file, const char *from, const char *to,
                   struct string_list *searched);
/* The same for each file in a folder. */
void editable_list_folder(const char *folder, const char *from, const char *to,
                          struct string_list *searched);
/* Adds the files that may be such, for the Pythons that `env` leads to. */
void editable_guess_files(const struct string_list *env, struct string_list *files);

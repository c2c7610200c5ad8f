/* The folders outside a project that build tools write their output to, and the variables that
 * move them. A side that would write to one gets its own, inside its tree. */
#pragma once

#include "core/base/string_list.h"

#define PIP_PREFIX "PIP_PREFIX"
/* In that folder, whichever Python pip runs under. */
#define PIP_MODULES "python/site-packages"

struct output_folder {
    const char *variable;
    bool always;             /* it only ever holds output, so it is moved whenever it is set */
    const char *sign;        /* a glob of what is written there, wherever that is; or NULL */
    const char *searched[3]; /* VARIABLE=SUBFOLDER, where its programs are then found */
};

/* The one that a write to `path` belongs to, or NULL. */
const struct output_folder *output_folder_of(const char *path, const struct string_list *env);
const struct output_folder *output_folder_named(const char *variable);
/* Adds the variables that must move before `script`, which may be NULL, is first run. */
void output_folders_foresee(const char *script, const struct string_list *env,
                            struct string_list *variables);
/* Whether `script` seems to install into a place that none of the variables in `env` moves. */
bool script_installs_in_place(const char *script, const struct string_list *env);

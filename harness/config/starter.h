/* The config that `benchreg init` writes, suited to what is in the folder. */
#pragma once

#include "core/string_list.h"

struct starter_project {
    const char *folder_name;
    const struct string_list *files; /* the names at the root */
    const char *manifest;            /* the text of starter_manifest_name()'s file, or NULL */
};

/* The file among `files` that says how the project is built, or NULL. */
const char *starter_manifest_name(const struct string_list *files);

/* YAML with comments, which the caller frees. */
char *starter_config(const struct starter_project *project);

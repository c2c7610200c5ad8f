/* The config that `benchreg init` writes, suited to what is in the folder. */
#pragma once

#include "core/base/string_list.h"

/* Cargo.toml does not say whether a package is a program or a library; this file does. */
#define STARTER_RUST_MAIN "src/main.rs"

struct starter_project {
    const char *folder_name;
    const struct string_list *files; /* the names at the root, and STARTER_RUST_MAIN if it exists */
    const char *manifest;            /* the text of starter_manifest_name()'s file, or NULL */
};

/* The file among `files` that says how the project is built, or NULL. */
const char *starter_manifest_name(const struct string_list *files);

/* YAML with comments, which the caller frees. */
char *starter_config(const struct starter_project *project);

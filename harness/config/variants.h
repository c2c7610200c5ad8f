/* The key `variants`: named ways to build and run one revision. */
#pragma once

#include "harness/config/config.h"
#include "harness/config/reader.h"

read_function read_variants; /* struct variants */
void variants_release(struct variants *variants);

/* Once the top level has been read: makes the config that of the chosen variant. */
bool variant_choose(struct config *config, struct variant_choice choice, struct error *err);
/* Lays the variant's `env` over `env`, with the reader's params expanded. Errors are at `where`. */
bool variant_add_env(const struct variant *variant, const struct reader *reader,
                     const struct node *where, struct string_list *env);

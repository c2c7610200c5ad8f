/* Finds and reads the invocation's config. All of these come after invocation_locate(). */
#pragma once

#include "harness/cli/invocation.h"

#define DEFAULT_CONFIG "benchreg.yaml"

/* Sets config_path, from `operand` (or NULL), else --config, else by looking. */
bool config_file_find(struct invocation *invocation, const char *operand, struct error *err);
/* Parses config_path, for the variant of --variant. */
bool config_file_parse(struct invocation *invocation, struct error *err);
/* The same into any `config`. A NULL `variant` is the first. */
bool config_file_parse_variant(struct invocation *invocation, const char *variant,
                               struct config *config, struct error *err);
/* Finds, parses, and applies the flags. */
bool config_file_load(struct invocation *invocation, const char *operand, struct error *err);
/* All that measuring a suite into the history needs: the config, the bench and the store. */
bool config_file_prepare(struct invocation *invocation, const char *operand, struct error *err);
/* Keeps from every child the secrets that the project's configs name, though none is in use. It
 * needs no invocation. */
void config_files_withhold_secrets(void);
/* Makes it the one that this database's next command finds. */
bool config_file_remember(struct invocation *invocation, struct error *err);

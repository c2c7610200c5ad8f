/* Finds out the toolchain that a run records. */
#pragma once

#include "harness/config/config.h"

/* As core/run/toolchain.h describes it, for the caller to free. It holds no secret. */
char *toolchain_probe(const struct config *config, const char *root,
                      const struct string_list *inherited);
/* What `program` on the PATH says of its version, for the caller to free. */
char *toolchain_ask_version(const char *program, const char *root, const struct string_list *env);

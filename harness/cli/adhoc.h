/* Measures commands given on the command line, in the current folder, with no config or git. */
#pragma once

#include "harness/cli/invocation.h"

/* One word is a command line, perhaps for the shell; several are an argv. */
void adhoc_command(struct command *command, const struct string_list *words);
/* Makes a suite of one benchmark, which takes over `command`. The flags are not yet applied. */
struct benchmark_config *adhoc_config(struct config *config, const char *suite, const char *name,
                                      struct command *command);
/* Measures the configs in the current folder. Of several, each is judged against the first. */
bool adhoc_measure(struct invocation *invocation, const struct config *const *configs, size_t count,
                   struct result *result, struct error *err);

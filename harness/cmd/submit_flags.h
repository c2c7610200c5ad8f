/* What `submit` makes of its flags: some are its own, some for sbatch, the rest for the nodes. */
#pragma once

#include "harness/cli/subcommand.h"

/* Takes the first operand away, and gives the command that it names. */
const struct subcommand *submit_take_command(struct invocation *invocation, struct error *err);
/* Adds the program, the command and the flags that the nodes need, but for the config. */
bool submit_node_command(const struct invocation *invocation, const struct subcommand *command,
                         struct string_list *argv, struct error *err);
bool submit_sbatch_options(const struct options *options, struct string_list *argv,
                           struct error *err);

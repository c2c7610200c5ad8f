#include "harness/cmd/subcommand.h"

static bool prune_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "prune is not built yet");
}

const struct subcommand prune_subcommand = {
    .syntax = {"prune"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = prune_command,
};

#include "harness/cmd/subcommand.h"

static bool changes_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "changes is not built yet");
}

const struct subcommand changes_subcommand = {
    .syntax = {"changes"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = changes_command,
};

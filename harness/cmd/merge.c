#include "harness/cmd/subcommand.h"

static bool merge_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "merge is not built yet");
}

const struct subcommand merge_subcommand = {
    .syntax = {"merge"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = merge_command,
};

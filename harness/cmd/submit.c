#include "harness/cmd/subcommand.h"

static bool submit_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "submit is not built yet");
}

const struct subcommand submit_subcommand = {
    .syntax = {"submit"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = submit_command,
};

#include "harness/cmd/subcommand.h"

static bool accept_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "accept is not built yet");
}

const struct subcommand accept_subcommand = {
    .syntax = {"accept"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = accept_command,
};

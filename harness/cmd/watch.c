#include "harness/cmd/subcommand.h"

static bool watch_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "watch is not built yet");
}

const struct subcommand watch_subcommand = {
    .syntax = {"watch"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = watch_command,
};

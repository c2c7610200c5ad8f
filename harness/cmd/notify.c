#include "harness/cmd/subcommand.h"

static bool notify_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "notify is not built yet");
}

const struct subcommand notify_subcommand = {
    .syntax = {"notify"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = notify_command,
};

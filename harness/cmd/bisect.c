#include "harness/cmd/subcommand.h"

static bool bisect_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "bisect is not built yet");
}

const struct subcommand bisect_subcommand = {
    .syntax = {"bisect"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = bisect_command,
};

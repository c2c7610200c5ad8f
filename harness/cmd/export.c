#include "harness/cmd/subcommand.h"

static bool export_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "export is not built yet");
}

const struct subcommand export_subcommand = {
    .syntax = {"export"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = export_command,
};

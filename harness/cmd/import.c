#include "harness/cmd/subcommand.h"

static bool import_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "import is not built yet");
}

const struct subcommand import_subcommand = {
    .syntax = {"import"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = import_command,
};

#include "harness/cmd/subcommand.h"

static bool report_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "report is not built yet");
}

const struct subcommand report_subcommand = {
    .syntax = {"report"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = report_command,
};

#include "harness/cmd/subcommand.h"

static bool github_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "github is not built yet");
}

const struct subcommand github_subcommand = {
    .syntax = {"github"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = github_command,
};

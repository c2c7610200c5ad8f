#include "harness/cmd/subcommand.h"

static bool backfill_command(struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "backfill is not built yet");
}

const struct subcommand backfill_subcommand = {
    .syntax = {"backfill"},
    .operands = "",
    .summary = "Not built yet",
    .details = "",
    .examples = "",
    .run = backfill_command,
};

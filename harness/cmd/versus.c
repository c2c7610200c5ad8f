#include "harness/cli/adhoc.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"

static bool configure_side(const struct invocation *invocation, size_t side, struct config *config,
                           struct error *err)
{
    struct command command = {0};
    command_init_string(&command, operand(invocation, side));
    adhoc_config(config, "versus", "command", &command);
    return options_apply(&invocation->options, config, err);
}

static bool versus(struct invocation *invocation, struct error *err)
{
    AUTO(config) base = {0};
    if (!configure_side(invocation, 0, &base, err) ||
        !configure_side(invocation, 1, &invocation->config, err) ||
        !profile_flags_explain(invocation, err) || !invocation_prepare_measuring(invocation, err) ||
        (options_has(&invocation->options, "db") &&
         !invocation_open_store(invocation, STORE_WRITE, err)))
        return false;
    AUTO(result) result = {.kind = RESULT_COMPARE};
    return output_conclude(invocation, &result, adhoc_measure(invocation, &base, &result, err),
                           err);
}

static const struct flag flags[] = {SHARED_FLAGS(MEASURE_FLAGS, HOOK_FLAGS, JUDGE_FLAGS,
                                                 STORE_FLAGS, REPORT_FLAGS, "explain",
                                                 EXPLAIN_DETAIL_FLAGS)};

const struct subcommand versus_subcommand = {
    .syntax = {"versus", .flags = flags},
    .operands = "'CMD A' 'CMD B'",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "Measure two commands against each other",
    .details =
        "A is the base and B the head. It needs no config or repository, and stores nothing\n"
        "unless --db is given. Each side has a $TMPDIR of its own.\n",
    .examples =
        "  benchreg versus './old input' './new input'\n"
        "  benchreg versus --threshold 0.5% --budget 1m 'gzip -5 -c data' 'gzip -6 -c data'\n",
    .run = versus,
};

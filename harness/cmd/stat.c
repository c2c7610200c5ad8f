#include "harness/cmd/adhoc.h"
#include "harness/cmd/output.h"
#include "harness/cmd/subcommand.h"

static bool measure_command(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct command command = {0};
    adhoc_command(&command, &options->operands);
    AUTO_FREE char *name = alloc_string(command.text);
    struct benchmark_config *benchmark = adhoc_config(&invocation->config, "stat", name, &command);
    /* As perf stat does, it runs the command as often as it is told and no more. */
    benchmark->warmup = 0;
    benchmark->runs = !options_has(options, FLAG_BUDGET);
    if (!options_apply(options, &invocation->config, err) ||
        !invocation_prepare_bench(invocation, err))
        return false;
    invocation->bench.shared_tmpdir = true;
    AUTO(result) result = {.kind = RESULT_STAT};
    return output_conclude(invocation, &result, adhoc_measure(invocation, NULL, &result, err), err);
}

const struct subcommand stat_subcommand = {
    .syntax = {"stat", FLAGS_MEASURE | FLAGS_HOOKS | FLAGS_REPORT, .wraps_command = true},
    .operands = "-- CMD...",
    .fewest_operands = 1,
    .most_operands = ANY_OPERANDS,
    .summary = "Count what one command does, as perf stat would",
    .details = "It needs no config, repository or database. The command runs once unless -r says\n"
               "otherwise, and its output is shown only if it fails.\n",
    .examples =
        "  benchreg stat -r 10 -- gzip -c data\n"
        "  benchreg stat -e instructions,branch-misses --format json -- ./parser big.json\n",
    .run = measure_command,
};

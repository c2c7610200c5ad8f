#include "harness/cli/adhoc.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"

/* The last command's config is the invocation's own. */
struct earlier_configs {
    struct config items[MOST_SIDES];
};

static void earlier_configs_release(struct earlier_configs *configs)
{
    FOR_EACH (config, configs->items, MOST_SIDES)
        config_release(config);
}

static bool versus(struct invocation *invocation, struct error *err)
{
    AUTO(earlier_configs) earlier = {0};
    const struct config *configs[MOST_SIDES] = {0};
    size_t count = invocation->options.operands.count;
    for (size_t i = 0; i < count; i++) {
        struct config *config = i + 1 < count ? &earlier.items[i] : &invocation->config;
        struct command command = {0};
        command_init_string(&command, operand(invocation, i));
        adhoc_config(config, "versus", "command", &command);
        if (!options_apply(&invocation->options, config, err))
            return false;
        configs[i] = config;
    }
    if (!profile_flags_explain(invocation, err) || !invocation_prepare_measuring(invocation, err) ||
        (options_has(&invocation->options, "db") &&
         !invocation_open_store(invocation, STORE_WRITE, err)))
        return false;
    AUTO(result) result = {.kind = RESULT_COMPARE};
    return output_conclude(invocation, &result,
                           adhoc_measure(invocation, configs, count, &result, err), err);
}

static const struct flag flags[] = {SHARED_FLAGS(MEASURE_FLAGS, HOOK_FLAGS, JUDGE_FLAGS,
                                                 STORE_FLAGS, REPORT_FLAGS, "explain",
                                                 EXPLAIN_DETAIL_FLAGS)};

const struct subcommand versus_subcommand = {
    .syntax = {"versus", .flags = flags},
    .operands = "'CMD A' 'CMD B'...",
    .fewest_operands = 2,
    .most_operands = MOST_SIDES,
    .summary = "Measure commands against the first",
    .details =
        "A is the base, and each later one a head. It needs no config or repository, and stores\n"
        "nothing unless --db is given. Each side has a $TMPDIR of its own.\n",
    .examples =
        "  benchreg versus './old input' './new input'\n"
        "  benchreg versus 'gzip -1 -c data' 'gzip -6 -c data' 'gzip -9 -c data'\n"
        "  benchreg versus --threshold 0.5% --budget 1m 'gzip -5 -c data' 'gzip -6 -c data'\n",
    .run = versus,
};

/* One of benchreg's commands, and what every one needs. Each lives in the file of its name. */
#pragma once

#include "harness/cli/output.h"

enum { ANY_OPERANDS = 1 << 30 };

struct subcommand {
    struct syntax syntax;
    const char *operands; /* as the usage line shows them */
    size_t fewest_operands;
    size_t most_operands;
    const char *summary;
    const char *details;
    const char *examples;
    /* False is an error of the tool's. Any other outcome is left in the invocation's status. */
    bool (*run)(struct invocation *invocation, struct error *err);
};

extern const struct subcommand run_subcommand, compare_subcommand, stat_subcommand,
    versus_subcommand, history_subcommand, init_subcommand, check_subcommand, doctor_subcommand,
    events_subcommand, profile_subcommand, changes_subcommand, accept_subcommand, bisect_subcommand,
    backfill_subcommand, report_subcommand, import_subcommand, export_subcommand, merge_subcommand,
    prune_subcommand, notify_subcommand, github_subcommand, gitlab_subcommand, watch_subcommand,
    submit_subcommand, generate_subcommand;

/* In the order in which help lists them. */
extern const struct subcommand *const subcommands[];
extern const size_t subcommand_count;

/* `within` is "", or such as "submit " for the command that wraps it. */
bool subcommand_check_operands(const struct subcommand *subcommand, const char *within,
                               size_t count, struct error *err);
/* After the options are parsed. */
bool subcommand_run(const struct subcommand *subcommand, struct invocation *invocation,
                    struct error *err);

/* The operand at `index`, or NULL. */
static inline const char *operand(const struct invocation *invocation, size_t index)
{
    const struct string_list *operands = &invocation->options.operands;
    return index < operands->count ? operands->items[index] : NULL;
}

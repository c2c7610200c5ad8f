#include "harness/cli/subcommand.h"

const struct subcommand *const subcommands[] = {
    &run_subcommand,      &compare_subcommand,  &stat_subcommand,    &versus_subcommand,
    &profile_subcommand,  &history_subcommand,  &changes_subcommand, &accept_subcommand,
    &bisect_subcommand,   &backfill_subcommand, &report_subcommand,  &import_subcommand,
    &export_subcommand,   &merge_subcommand,    &prune_subcommand,   &notify_subcommand,
    &github_subcommand,   &gitlab_subcommand,   &watch_subcommand,   &submit_subcommand,
    &init_subcommand,     &check_subcommand,    &doctor_subcommand,  &events_subcommand,
    &generate_subcommand,
};

const size_t subcommand_count = COUNT_OF(subcommands);

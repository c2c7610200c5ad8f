/* The text of --help, made from the tables of commands and flags. */
#pragma once

#include "harness/cli/subcommand.h"

void help_overview(struct text *out);
/* Such as "-r, --runs N". */
void help_flag_usage(const struct flag *flag, struct text *usage);
void help_subcommand(const struct subcommand *subcommand, struct text *out);

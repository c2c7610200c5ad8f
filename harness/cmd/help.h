/* The text of --help, made from the tables of commands and flags. */
#pragma once

#include "harness/cmd/subcommand.h"

void help_overview(const struct subcommand *const *subcommands, size_t count, struct text *out);
void help_subcommand(const struct subcommand *subcommand, struct text *out);

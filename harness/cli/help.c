#include "harness/cli/help.h"

void help_overview(struct text *out)
{
    text_append(out, "benchreg: says whether a commit made something slower.\n\n"
                     "Usage: benchreg COMMAND [FLAGS]\n\nCommands:\n");
    FOR_EACH (subcommand, subcommands, subcommand_count)
        text_printf(out, "  %-9s %s\n", (*subcommand)->syntax.command, (*subcommand)->summary);
    text_append(out,
                "\nExamples:\n"
                "  benchreg init && benchreg run\n"
                "  benchreg compare HEAD~1 HEAD\n"
                "  benchreg versus 'gzip -1 -c data' 'gzip -9 -c data'\n"
                "\nExit status: 0 no regression, 1 regression, 2 usage, config or tool error,\n"
                "3 a build or benchmark failed, 4 inconclusive (with --strict), 128+N signal N.\n"
                "\nSee `benchreg COMMAND --help` for its flags, and `benchreg --version`.\n");
}

void help_flag_usage(const struct flag *flag, struct text *usage)
{
    if (flag->letter)
        text_printf(usage, "-%c, ", flag->letter);
    text_printf(usage, "--%s", flag->name);
    if (flag->argument)
        text_printf(usage, flag->implied ? "[=%s]" : " %s", flag->argument);
}

void help_subcommand(const struct subcommand *subcommand, struct text *out)
{
    text_printf(out, "Usage: benchreg %s [FLAGS] %s\n\n%s.\n%s\nExamples:\n%s\nFlags:\n",
                subcommand->syntax.command, subcommand->operands, subcommand->summary,
                subcommand->details, subcommand->examples);
    FOR_EACH_FLAG(flag, subcommand->syntax.flags)
    {
        AUTO(text) usage = {0};
        help_flag_usage(flag, &usage);
        text_printf(out, "  %-29s %s\n", usage.data, flag->help);
    }
}

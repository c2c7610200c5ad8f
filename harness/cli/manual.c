#include "harness/cli/manual.h"

#include <string.h>

#include "harness/cli/help.h"

/* What the tables do not say. The commands go where it says @COMMANDS@. */
extern const char embedded_manual_roff[];

static void append_lines(struct text *out, const char *request, const char *lines)
{
    text_append(out, request);
    for (const char *at = lines; *at; at++) {
        if (at == lines || at[-1] == '\n')
            text_append(out, "\\&"); /* or a leading dot would be a request */
        const char *special = *at == '-'    ? "\\-"
                              : *at == '\\' ? "\\e"
                              : *at == '\'' ? "\\(aq"
                              : *at == '`'  ? "\\(ga"
                              : *at == '~'  ? "\\(ti"
                                            : NULL;
        text_append_bytes(out, special ? special : at, special ? strlen(special) : 1);
    }
    if (!string_ends_with(text_string(out), "\n"))
        text_append_char(out, '\n');
}

static void describe_flag(const struct flag *flag, struct text *out)
{
    AUTO(text) usage = {0};
    help_flag_usage(flag, &usage);
    append_lines(out, ".TP\n.B\n", usage.data);
    append_lines(out, "", flag->help);
}

static void describe_command(const struct subcommand *subcommand, struct text *out)
{
    AUTO_FREE char *usage =
        alloc_format("benchreg %s %s", subcommand->syntax.command, subcommand->operands);
    AUTO_FREE char *about = alloc_format("%s.\n%s", subcommand->summary, subcommand->details);
    append_lines(out, ".SS\n", usage);
    append_lines(out, "", about);
    append_lines(out, ".PP\n.EX\n", subcommand->examples);
    text_append(out, ".EE\n");
    AUTO(text) shared = {0};
    FOR_EACH_FLAG(flag, subcommand->syntax.flags)
    {
        if (!flag_is_shared(flag))
            describe_flag(flag, out);
        else
            text_printf(&shared, "%s--%s", shared.length ? ", " : "Shared flags: ", flag->name);
    }
    append_lines(out, ".PP\n", text_string(&shared));
}

void manual_write(struct text *out)
{
    const char *gap = strstr(embedded_manual_roff, "@COMMANDS@\n");
    text_append(out, ".TH BENCHREG 1 \"\" \"benchreg " BENCHREG_VERSION "\" \"User Commands\"\n");
    text_append_bytes(out, embedded_manual_roff, (size_t)(gap - embedded_manual_roff));
    FOR_EACH (subcommand, subcommands, subcommand_count)
        describe_command(*subcommand, out);
    text_append(out, ".SH SHARED FLAGS\n");
    for (const struct flag *flag = shared_flags; flag->name; flag++)
        describe_flag(flag, out);
    text_append(out, strchr(gap, '\n') + 1);
}

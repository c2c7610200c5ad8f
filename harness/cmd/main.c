#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/environment.h"
#include "adapters/os/signals.h"
#include "adapters/os/temporary.h"
#include "core/base/suggestion.h"
#include "harness/cli/help.h"
#include "harness/cli/subcommand.h"

/* Else the database could open as descriptor 2, and have warnings written into it. */
static void fill_standard_descriptors(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close(fd);
}

static const struct subcommand *find_subcommand(const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    FOR_EACH (subcommand, subcommands, subcommand_count) {
        if (string_equal(name, (*subcommand)->syntax.command))
            return *subcommand;
        suggestion_offer(&suggestion, (*subcommand)->syntax.command);
    }
    if (name[0] == '-')
        error_set(err, "the command comes first, then %.*s", (int)strcspn(name, "="), name);
    else
        error_set(err, "there is no command '%s'", name);
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; see `benchreg --help`");
    return NULL;
}

static bool run_subcommand_named(struct invocation *invocation, char **argv, bool wants_help,
                                 struct error *err)
{
    const struct subcommand *subcommand = find_subcommand(argv[0], err);
    if (!subcommand || !options_parse(&invocation->options, &subcommand->syntax, argv + 1, err))
        return false;
    console_init(&invocation->console, &invocation->options);
    environment_withhold_value(options_value(&invocation->options, "webhook"));
    environment_confine(true); /* until a config has named its secrets */
    if (wants_help || options_has(&invocation->options, "help")) {
        AUTO(text) help = {0};
        help_subcommand(subcommand, &help);
        return output_print(&help, err);
    }
    if (!subcommand_check_operands(subcommand, "", invocation->options.operands.count, err))
        return false;
    temporaries_sweep();
    return subcommand_run(subcommand, invocation, err);
}

static bool dispatch(struct invocation *invocation, char **argv, struct error *err)
{
    AUTO(text) out = {0};
    bool wants_help = string_equal(argv[0], "help") || string_equal(argv[0], "--help") ||
                      string_equal(argv[0], "-h");
    if (string_equal(argv[0], "--version"))
        text_append(&out, "benchreg " BENCHREG_VERSION "\n");
    else if (!argv[0] || (wants_help && !argv[1]))
        help_overview(&out);
    else
        return run_subcommand_named(invocation, argv + wants_help, wants_help, err);
    if (argv[0])
        return output_print(&out, err);
    (void)fprintf(stderr, "%s\n", out.data);
    return error_set(err, "name a command");
}

int main(int argc, char **argv)
{
    fill_standard_descriptors();
    signals_catch();
    AUTO(invocation) invocation = {0};
    console_init(&invocation.console, &invocation.options);
    struct error err;
    bool ok = dispatch(&invocation, argv + (argc > 0), &err);
    if (signals_received()) {
        invocation_note(
            &invocation, NOTE_ERROR, "stopped by a signal (%s)%s", strsignal(signals_received()),
            invocation.store && !invocation.unstored ? "; what was finished is stored" : "");
        return STATUS_SIGNALLED + signals_received();
    }
    if (!ok)
        invocation_note(&invocation, NOTE_ERROR, "%s", err.message);
    return ok ? (int)invocation.status : STATUS_ERROR;
}

#include "harness/cmd/submit_flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/slurm/slurm.h"
#include "harness/config/scalar.h"

/* These are about the joint result, or name files that the nodes must not write. */
static const char *const *const flags_kept_here = NAMES(
    "config", "db", "webhook", "no-notify", REPORT_FLAGS, "color", "quiet", "strict", "graphs");

const struct subcommand *submit_take_command(struct invocation *invocation, struct error *err)
{
    static const struct subcommand *const commands[] = {&run_subcommand, &compare_subcommand,
                                                        &backfill_subcommand};
    AUTO_FREE char *name = options_shift(&invocation->options);
    size_t count = invocation->options.operands.count;
    FOR_EACH (command, commands, COUNT_OF(commands))
        if (string_equal(name, (*command)->syntax.command))
            return subcommand_check_operands(*command, "submit ", count, err) ? *command : NULL;
    error_set(err, "submit takes run, compare or backfill, and not '%s'", name);
    return NULL;
}

static char *from_here(const char *path)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    return path_join(here ? here : "/", path);
}

static bool add_program(const struct options *options, struct string_list *argv, struct error *err)
{
    const char *named = options_value(options, "program");
    char *path = !named               ? realpath("/proc/self/exe", NULL)
                 : strchr(named, '/') ? from_here(named)
                                      : alloc_string(named);
    if (!path)
        return error_set_errno(err, "cannot find benchreg's own path; name it with --program");
    string_list_add_owned(argv, path);
    return true;
}

static void add_graphs(const struct invocation *invocation, struct string_list *argv)
{
    const char *folder = options_value(&invocation->options, "graphs");
    const char *report = output_path(invocation);
    if (!folder && !(report && options_has(&invocation->options, "explain") &&
                     !string_starts_with(report, "/dev/")))
        return;
    AUTO_FREE char *path = from_here(folder ? folder : report);
    string_list_printf(argv, "--graphs=%s%s", path, folder ? "" : ".graphs");
}

bool submit_node_command(const struct invocation *invocation, const struct subcommand *command,
                         struct string_list *argv, struct error *err)
{
    const struct options *options = &invocation->options;
    if (options_has(options, "stored"))
        return error_set(err, "--stored measures nothing, so run `benchreg compare` itself");
    if (!add_program(options, argv, err))
        return false;
    string_list_add(argv, command->syntax.command);
    FOR_EACH (option, options->items, options->count) {
        const char *name = option->flag->name;
        bool submits_own =
            !flag_is_shared(option->flag) && !flags_find(backfill_subcommand.syntax.flags, name);
        if (!option->values.count || submits_own)
            continue;
        if (!flags_find(command->syntax.flags, name))
            return error_set(err, "%s has no flag --%s", command->syntax.command, name);
        if (!names_contain(flags_kept_here, name))
            option_repeat(option, argv);
    }
    add_graphs(invocation, argv);
    return true;
}

bool submit_sbatch_options(const struct options *options, struct string_list *argv,
                           struct error *err)
{
    for (const char *const *name = NAMES("partition", "constraint", "time"); *name; name++) {
        const char *value = options_value(options, *name);
        double seconds;
        /* To Slurm a bare number is minutes, and it knows no units. */
        if (value && string_equal(*name, "time") && strpbrk(value, "smhSMH") &&
            scalar_duration(value, &seconds))
            string_list_printf(argv, "--time=%.0f", fmax(ceil(seconds / 60), 1));
        else if (value)
            string_list_printf(argv, "--%s=%s", *name, value);
    }
    const struct string_list *others = options_values(options, "sbatch");
    FOR_EACH (option, others->items, others->count)
        if (!slurm_add_option(argv, *option, err))
            return error_prefix(err, "--sbatch");
    return true;
}

#include "harness/cmd/submit_flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/slurm/slurm.h"
#include "harness/cli/output.h"
#include "harness/config/scalar.h"

/* These are about the joint result, or name files that the nodes must not write. */
static const int flags_kept_here[] = {
    FLAG_CONFIG, FLAG_DB,    FLAG_WEBHOOK, FLAG_NO_NOTIFY, FLAG_FORMAT,
    FLAG_OUTPUT, FLAG_COLOR, FLAG_QUIET,   FLAG_STRICT,    FLAG_GRAPHS,
};

static const struct flag *own_flag(int id)
{
    return syntax_flag(&submit_subcommand.syntax, id);
}

const struct subcommand *submit_take_command(struct invocation *invocation, struct error *err)
{
    static const struct subcommand *const commands[] = {&run_subcommand, &compare_subcommand,
                                                        &backfill_subcommand};
    struct string_list *operands = &invocation->options.operands;
    const struct subcommand *command = NULL;
    FOR_EACH (candidate, commands, COUNT_OF(commands))
        if (string_equal(operands->items[0], (*candidate)->syntax.command))
            command = *candidate;
    if (!command) {
        error_set(err, "submit takes run, compare or backfill, and not '%s'", operands->items[0]);
        return NULL;
    }
    free(operands->items[0]); /* the rest move up, with the NULL that ends them */
    memmove(operands->items, operands->items + 1, operands->count-- * sizeof *operands->items);
    if (operands->count >= command->fewest_operands && operands->count <= command->most_operands)
        return command;
    error_set(err, "too %s arguments; the usage is: benchreg submit %s [FLAGS] %s",
              operands->count > command->most_operands ? "many" : "few", command->syntax.command,
              command->operands);
    return NULL;
}

static bool takes(const struct subcommand *command, const char *name)
{
    for (int id = 0; id < FLAG_COUNT; id++) {
        const struct flag *flag = syntax_flag(&command->syntax, id);
        if (flag && string_equal(flag->name, name))
            return true;
    }
    return false;
}

static bool is_kept_here(int id)
{
    FOR_EACH (kept, flags_kept_here, COUNT_OF(flags_kept_here))
        if (*kept == id)
            return true;
    return false;
}

static char *from_here(const char *path)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    return path_join(here ? here : "/", path);
}

static bool add_program(const struct options *options, struct string_list *argv, struct error *err)
{
    const char *named = options_value(options, FLAG_PROGRAM);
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
    const char *folder = options_value(&invocation->options, FLAG_GRAPHS);
    const char *report = output_path(invocation);
    if (!folder && !(report && options_has(&invocation->options, FLAG_EXPLAIN) &&
                     !string_starts_with(report, "/dev/")))
        return;
    AUTO_FREE char *path = from_here(folder ? folder : report);
    string_list_add_owned(argv, alloc_format("--graphs=%s%s", path, folder ? "" : ".graphs"));
}

bool submit_node_command(const struct invocation *invocation, const struct subcommand *command,
                         struct string_list *argv, struct error *err)
{
    const struct options *options = &invocation->options;
    if (options_has(options, FLAG_STORED))
        return error_set(err, "--stored measures nothing, so run `benchreg compare` itself");
    if (!add_program(options, argv, err))
        return false;
    string_list_add(argv, command->syntax.command);
    for (int id = 0; id < FLAG_COUNT; id++) {
        if (!options_has(options, id) || (id >= FLAG_OWN && id < FIRST_FLAG_OF_BACKFILL))
            continue;
        const struct flag *flag = own_flag(id);
        if (!takes(command, flag->name))
            return error_set(err, "%s has no flag --%s", command->syntax.command, flag->name);
        if (!is_kept_here(id))
            options_repeat(options, id, argv);
    }
    add_graphs(invocation, argv);
    return true;
}

bool submit_sbatch_options(const struct options *options, struct string_list *argv,
                           struct error *err)
{
    for (int id = FLAG_PARTITION; id <= FLAG_TIME; id++) {
        const char *value = options_value(options, id);
        double seconds;
        /* To Slurm a bare number is minutes, and it knows no units. */
        if (value && id == FLAG_TIME && strpbrk(value, "smhSMH") &&
            scalar_duration(value, &seconds))
            string_list_add_owned(argv, alloc_format("--time=%.0f", fmax(ceil(seconds / 60), 1)));
        else if (value)
            string_list_add_owned(argv, alloc_format("--%s=%s", own_flag(id)->name, value));
    }
    const struct string_list *others = &options->values[FLAG_SBATCH];
    FOR_EACH (option, others->items, others->count)
        if (!slurm_add_option(argv, *option, err))
            return error_prefix(err, "--sbatch");
    return true;
}

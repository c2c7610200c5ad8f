#include "harness/cli/adhoc.h"

#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"

void adhoc_command(struct command *command, const struct string_list *words)
{
    if (words->count == 1 && !path_is_executable(words->items[0]))
        command_init_string(command, words->items[0]);
    else
        command_init_argv(command, words);
}

struct benchmark_config *adhoc_config(struct config *config, const char *suite, const char *name,
                                      struct command *command)
{
    config_init(config, suite);
    return config_add_benchmark(config, name, command);
}

bool adhoc_measure(struct invocation *invocation, const struct config *base, struct result *result,
                   struct error *err)
{
    AUTO(build) here = {.root = getcwd(NULL, 0)};
    if (!here.root)
        return error_set_errno(err, "cannot find the current folder");
    const struct revision none = {0};
    struct sitting sitting = {0};
    if (base)
        sitting.sides[sitting.side_count++] = (struct sitting_side){base, &none, &here};
    sitting.sides[sitting.side_count++] = (struct sitting_side){&invocation->config, &none, &here};
    FOR_EACH (side, sitting.sides, sitting.side_count) {
        const char *text = side->config->benchmarks[0].command.text;
        if (!text[strspn(text, " \t\n")])
            return error_set(err, "the command to measure is empty");
    }
    bool measured = sitting_measure(&invocation->context, &sitting, &result->runs, err);
    if (base)
        sitting_judge(&invocation->config, &result->runs.items[0], &result->runs.items[1],
                      &result->comparisons);
    if (base && measured)
        explain_sitting(&invocation->context, &sitting, &invocation->explain, result);
    return measured;
}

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

bool adhoc_measure(struct invocation *invocation, const struct config *const *configs, size_t count,
                   struct result *result, struct error *err)
{
    AUTO(build) here = {.root = getcwd(NULL, 0)};
    if (!here.root)
        return error_set_errno(err, "cannot find the current folder");
    const struct revision none = {0};
    struct sitting sitting = {.side_count = count};
    for (size_t i = 0; i < count; i++) {
        const char *text = configs[i]->benchmarks[0].command.text;
        if (!text[strspn(text, " \t\n")])
            return error_set(err, "the command to measure is empty");
        sitting.sides[i] = (struct sitting_side){configs[i], &none, &here, .name = text};
    }
    bool measured = sitting_measure(&invocation->context, &sitting, &result->runs, err);
    for (size_t i = 1; i < result->runs.count; i++)
        sitting_judge(&invocation->config, &result->runs.items[0], &result->runs.items[i],
                      count - 1, &result->comparisons);
    if (count > 1 && measured)
        explain_sitting(&invocation->context, &sitting, &invocation->explain, result);
    return measured;
}

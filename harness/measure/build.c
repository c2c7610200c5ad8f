#include "harness/measure/build.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/os/launcher.h"

void build_environment(const struct string_list *inherited, bool inherit_all,
                       const struct string_list *own, const char *cwd, struct string_list *env)
{
    FOR_EACH (variable, inherited->items, inherited->count)
        if (inherit_all || string_starts_with(*variable, "PATH=") ||
            string_starts_with(*variable, "HOME="))
            string_list_add(env, *variable);
    if (cwd && string_list_value(env, "PWD"))
        string_list_assign(env, "PWD", cwd);
    FOR_EACH (variable, own->items, own->count) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        string_list_assign(env, name, *variable + strlen(name) + 1);
    }
}

void describe_commands(const char *role, const struct command *commands, size_t count,
                       struct string_list *description)
{
    FOR_EACH (command, commands, count) {
        string_list_add_owned(description, alloc_format("%s %zu", role, command->argv.count));
        string_list_extend(description, &command->argv);
    }
}

bool build_run(const struct config *config, const struct string_list *inherited,
               struct observer *observer, struct build *build, struct error *err)
{
    AUTO(string_list) env = {0};
    build_environment(inherited, config->build_inherits_env, &config->build_env, build->root, &env);
    FOR_EACH (step, config->build.items, config->build.count) {
        observer_note(observer, NOTE_DETAIL, "in %s: %s", build->root, step->text);
        struct child_spec spec = {.argv = &step->argv,
                                  .env = &env,
                                  .cwd = build->root,
                                  .timeout_s = config->build_timeout_s};
        AUTO(child_outcome) outcome = {0};
        if (!child_run(&spec, &outcome, err))
            return false;
        if (!child_exited_with(&outcome, 0)) {
            AUTO_FREE char *end = child_describe_end(&spec, &outcome);
            build->status = outcome.report.timed_out ? BENCHMARK_TIMEOUT : BENCHMARK_FAILED;
            AUTO_FREE char *summary = command_summary(step);
            build->failure = alloc_format("the build step `%s` %s", summary, end);
            break;
        }
    }
    return true;
}

void build_release(struct build *build)
{
    free(build->root);
    free(build->failure);
    *build = (struct build){0};
}

#include "harness/build/build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/disk.h"
#include "adapters/os/launcher.h"
#include "harness/build/machine_turn.h"
#include "harness/isolation/missing_input.h"

static const double LONGEST_PAUSE_S = 60;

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
        string_list_printf(description, "%s %zu", role, command->argv.count);
        string_list_extend(description, &command->argv);
    }
}

const char *build_verb(const struct config *config)
{
    return config->prebuilt      ? "fetching the build of"
           : config->build.count ? "building"
                                 : "checking out";
}

/* With `will_retry`, a failure is expected, and what it printed is not shown. */
static bool run_steps(const struct config *config, const struct string_list *env, bool will_retry,
                      struct observer *observer, struct build *build, struct error *err)
{
    AUTO(machine_turn) turn = {0};
    if (config->build.count && !machine_turn_take(&turn, LOCK_TO_BUILD, observer, err))
        return false;
    build->status = BENCHMARK_OK;
    alloc_replace(&build->failure, NULL);
    AUTO(string_list) own_env = {0};
    redirect_environment(build->redirects, "", env, &own_env);
    bool had_room = disk_has_room(build->root);
    FOR_EACH (step, config->build.items, config->build.count) {
        observer_note(observer, NOTE_DETAIL, "in %s: %s", build->root, step->text);
        AUTO(string_list) argv = {0};
        redirect_arguments(build->redirects, "", env, &step->argv, step->uses_shell, &argv);
        struct child_spec spec = {.argv = &argv,
                                  .env = &own_env,
                                  .filter = build->filter,
                                  .cwd = build->root,
                                  .timeout_s = config->build_timeout_s};
        AUTO(child_outcome) outcome = {0};
        if (!child_run(&spec, &outcome, err))
            return false;
        AUTO_FREE char *summary = command_summary(step);
        if (!child_exited_with(&outcome, 0)) {
            AUTO_FREE char *end = child_describe_end(&spec, &outcome);
            build->status = outcome.report.timed_out ? BENCHMARK_TIMEOUT : BENCHMARK_FAILED;
            build->failure = alloc_format("the %s step `%s` %s",
                                          config->prebuilt ? "prebuilt" : "build", summary, end);
            missing_input_review(build->redirects, build->root, NULL, &outcome, &build->failure);
        }
        bool fitted = disk_check(&outcome, build->failure, build->root, had_room, err);
        if (!fitted || (build->failure && !will_retry))
            child_show_output(&outcome, summary, observer);
        if (!fitted || build->failure)
            return fitted;
    }
    return true;
}

/* A board may see a commit before the host that builds for it has finished. */
static bool fetch(const struct config *config, const struct string_list *env,
                  struct observer *observer, struct build *build, struct error *err)
{
    double until_s = clock_now_s() + config->prebuilt_wait_s;
    for (double pause_s = 0.25;; pause_s *= 2) {
        bool will_retry = clock_now_s() < until_s;
        if (!run_steps(config, env, will_retry, observer, build, err))
            return false;
        if (!build->failure || !will_retry)
            return true;
        double left_s = fmax(until_s - clock_now_s(), 0);
        observer_note(observer, NOTE_STEP, "it is not there yet; trying for another %.0f s",
                      ceil(left_s));
        if (!clock_sleep(fmin(fmin(pause_s, LONGEST_PAUSE_S), left_s)))
            return error_set(err, "interrupted while waiting for a prebuilt build");
    }
}

bool build_run(const struct config *config, const char *commit, const struct string_list *inherited,
               struct observer *observer, struct build *build, struct error *err)
{
    AUTO(string_list) env = {0};
    build_environment(inherited, config->build_inherits_env, &config->build_env, build->root, &env);
    if (!config->prebuilt)
        return run_steps(config, &env, false, observer, build, err);
    if (!commit)
        return error_set(err, "`prebuilt` fetches a commit's build, which would not hold what is "
                              "uncommitted here; commit or stash it, or use `build`");
    string_list_assign(&env, "BENCHREG_COMMIT", commit);
    return fetch(config, &env, observer, build, err);
}

void build_release(struct build *build)
{
    free(build->root);
    free(build->failure);
    string_list_release(&build->products);
    write_guard_free(build->guard);
    redirects_free(build->redirects);
    string_list_release(&build->outside_files);
    *build = (struct build){0};
}

#include "harness/measure/runner.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "core/base/quotation.h"
#include "core/profile/profile_rewrite.h"
#include "core/profile/profile_sum.h"
#include "harness/isolation/missing_input.h"
#include "harness/isolation/output_folders.h"
#include "harness/measure/iteration_meter.h"
#include "harness/measure/meters.h"
#include "harness/measure/service_load.h"

static void fail_run(struct runner *runner, const char *role, const struct command *command,
                     const struct child_spec *spec, const struct child_outcome *outcome)
{
    AUTO_FREE char *end = child_describe_end(spec, outcome);
    AUTO_FREE char *summary = command_summary(command);
    runner->failure.status = outcome->report.timed_out ? BENCHMARK_TIMEOUT : BENCHMARK_FAILED;
    alloc_replace(&runner->failure.message, alloc_format("%s`%s` %s", role, summary, end));
}

/* Shows what a command that went wrong printed. It is an error if it ran out of room. */
static bool review_end(struct runner *runner, const struct command *command,
                       const struct child_outcome *outcome, struct error *err)
{
    missing_input_review(runner->build->redirects, runner->cwd, command->text, outcome,
                         &runner->failure.message);
    const char *failure = runner->failure.message;
    bool fitted = disk_check(outcome, failure, runner->cwd, runner->had_room, err);
    /* What fails while it is watched is run again without that. */
    if (!fitted || (failure && !runner->setting.filter && !runner->setting.trap_watch)) {
        AUTO_FREE char *summary = command_summary(command);
        child_show_output(outcome, summary, runner->options.observer);
    }
    return fitted;
}

void runner_command(const struct runner *runner, const struct command *command,
                    struct string_list *argv)
{
    redirect_arguments(runner->build->redirects, runner->config->name, &runner->plain_env,
                       &command->argv, command->uses_shell, argv);
    if (!command->uses_shell)
        service_expand_port(runner, argv);
}

static bool run_hooks(struct runner *runner, struct launcher *launcher, const char *role,
                      const struct command_list *hooks, struct child_spec spec, struct error *err)
{
    alloc_replace(&runner->failure.message, NULL);
    spec.env = &runner->env;
    spec.cwd = runner->cwd;
    FOR_EACH (hook, hooks->items, runner->failure.message ? 0 : hooks->count) {
        AUTO(string_list) argv = {0};
        runner_command(runner, hook, &argv);
        spec.argv = &argv;
        AUTO(child_outcome) outcome = {0};
        pid_t child;
        if (!launcher_hold(launcher, &spec, &outcome, &child, err))
            return false;
        trap_watch_follow(runner->setting.trap_watch, child);
        if (!launchers_finish(&launcher, 1, NULL, err))
            return false;
        runner->has_server |= outcome.report.left_survivors && spec.spare_survivors;
        if (!child_exited_with(&outcome, 0))
            fail_run(runner, role, hook, &spec, &outcome);
        struct error ignored;
        if (spec.stderr_path && (runner->failure.message || !disk_has_room(runner->cwd)))
            file_read(spec.stderr_path, 64 << 20, &outcome.err, &ignored);
        if (!review_end(runner, hook, &outcome, err))
            return false;
    }
    return true;
}

/* Output goes to a file, because a server started here would block on a pipe that nobody reads. */
static bool run_lasting_hooks(struct runner *runner, const char *role,
                              const struct command_list *hooks, struct child_spec spec,
                              struct error *err)
{
    if (hooks->count && !runner->hook_launcher && !(runner->hook_launcher = launcher_open(err)))
        return false;
    AUTO_FREE char *log = alloc_format("%s/%c.log", runner->scratch.path, role[0]);
    spec.stdout_path = spec.stderr_path = log;
    spec.timeout_s = runner->options.hook_timeout_s;
    spec.spare_survivors = true;
    runner->setting = (struct run_setting){0};
    return run_hooks(runner, runner->hook_launcher, role, hooks, spec, err);
}

char *runner_resolve_path(const struct runner *runner, const char *path)
{
    const char *tmpdir = string_list_value(&runner->env, "TMPDIR");
    if (tmpdir && string_starts_with(path, "$TMPDIR/"))
        return alloc_format("%s%s", tmpdir, path + strlen("$TMPDIR"));
    AUTO_FREE char *own = redirect_file(runner->build->redirects, &runner->plain_env, path);
    return path_join(runner->cwd, own);
}

static bool make_environment(struct runner *runner, struct error *err)
{
    const struct benchmark_config *config = runner->config;
    struct redirects *redirects = runner->build->redirects;
    build_environment(runner->options.context->inherited, config->inherit_env, &config->env, NULL,
                      &runner->plain_env);
    if (redirects) {
        output_folders_foresee(NULL, &runner->plain_env, &redirects->moves);
        if (!redirects_settle(redirects, err))
            return false;
    }
    AUTO_FREE char *cwd =
        redirect_file(redirects, &runner->plain_env, string_or_empty(config->cwd));
    runner->cwd = path_join(runner->build->root, cwd);
    redirect_environment(redirects, config->name, &runner->plain_env, &runner->env);
    runner_command(runner, &config->command, &runner->argv);
    if (string_list_value(&runner->env, "PWD") && !string_list_value(&config->env, "PWD"))
        string_list_assign(&runner->env, "PWD", runner->cwd);
    if (runner->options.context->shared_tmpdir || string_list_value(&config->env, "TMPDIR"))
        return true;
    AUTO_FREE char *tmpdir = path_join(runner->scratch.path, "tmp");
    string_list_assign(&runner->env, "TMPDIR", tmpdir);
    return folder_make(tmpdir, err);
}

struct write_guard *runner_new_guard(const struct runner *runner, enum guarded_kind kind)
{
    const struct redirects *redirects = runner->build->redirects;
    return redirects ? write_guard_new(&(struct guarded_step){redirects->tree, redirects->checkout,
                                                              runner->scratch.path,
                                                              &runner->plain_env, kind})
                     : NULL;
}

bool runner_open(struct runner *runner, const struct benchmark_side *side,
                 const struct runner_options *options, struct error *err)
{
    const struct benchmark_config *config = side->config;
    *runner = (struct runner){config, side->build, side->record, .options = *options};
    if (!temporary_make(&runner->scratch, err) || !make_environment(runner, err) ||
        !service_open(runner, err) || !meters_open(runner, err) ||
        !(runner->launcher = launcher_open(err)))
        return false;
    runner->stdin_path =
        config->stdin_path ? runner_resolve_path(runner, config->stdin_path) : NULL;
    const char *floor = launcher_warning(runner->launcher);
    if (floor)
        caveats_add(&side->record->caveats, CAVEAT_MEMORY_FLOOR, "%s", floor);
    if (options->traces_setup && config->setup.count &&
        (runner->guard = runner_new_guard(runner, GUARDED_SETUP)))
        runner->setup_tracer = tracer_open(write_guard_rules(runner->guard));
    runner->set_up = true;
    runner->had_room = disk_has_room(runner->cwd);
    struct child_spec spec = {.filter = tracer_filter(runner->setup_tracer)};
    bool ran = run_lasting_hooks(runner, "setup ", &config->setup, spec, err);
    if (runner->guard)
        write_guard_report(runner->guard, options->observer, &runner->writes);
    return ran;
}

void runner_close(struct runner *runner)
{
    launcher_close(runner->launcher);
    service_stop(runner);
    struct error err;
    struct child_spec spec = {.tidies_up = true};
    if (runner->set_up) {
        bool ran = run_lasting_hooks(runner, "cleanup ", &runner->config->cleanup, spec, &err);
        if (!ran || runner->failure.message)
            caveats_add(&runner->record->caveats, CAVEAT_CLEANUP_FAILED, "%s",
                        ran ? runner->failure.message : err.message);
    }
    launcher_close(runner->hook_launcher);
    tracer_close(runner->setup_tracer);
    write_guard_free(runner->guard);
    outside_writes_release(&runner->writes);
    footprint_release(&runner->footprint);
    footprint_release(&runner->setup_footprint);
    meters_close(runner);
    service_close(runner);
    if (!temporary_remove(&runner->scratch, &err))
        caveats_add(&runner->record->caveats, CAVEAT_CLEANUP_FAILED, "%s", err.message);
    free(runner->cwd);
    free(runner->stdin_path);
    free(runner->failure.message);
    string_list_release(&runner->plain_env);
    string_list_release(&runner->env);
    string_list_release(&runner->argv);
    child_outcome_release(&runner->outcome);
    *runner = (struct runner){0};
}

void runner_pad(struct runner *runner, size_t bytes)
{
    AUTO(text) padding = {0};
    text_repeat(&padding, "x", bytes);
    string_list_assign(&runner->env, "BENCHREG_PADDING", text_string(&padding));
}

bool runner_prepare(struct runner *runner, const struct run_setting *setting, struct error *err)
{
    if (!service_prepare(runner, setting, err))
        return false;
    runner->setting = *setting;
    if (runner->service && runner->failure.message)
        return true;
    struct child_spec spec = {.timeout_s = runner->config->timeout_s, .filter = setting->filter};
    return run_hooks(runner, runner->launcher, "prepare ", &runner->config->prepare, spec, err);
}

static bool takes_part(const struct runner *runner, const struct meter *meter)
{
    /* A sampler watches the service, where there is one. */
    return runner->setting.metered && runner->setting.pass < meter->pass_count &&
           !(runner->service && runner->sampler);
}

static bool hold(struct runner *runner, struct error *err)
{
    const struct benchmark_config *config = runner->config;
    const struct run_setting *setting = &runner->setting;
    bool shares_cpu = setting->sharers && !setting->sliced;
    runner->spec = (struct child_spec){
        .argv = &runner->argv,
        .env = &runner->env,
        .cwd = runner->cwd,
        .stdin_path = runner->stdin_path,
        .stdout_path = config->output == SINK_NULL ? "/dev/null" : NULL,
        .echo = runner->options.context->show_output,
        /* Each sharer gets its part of the CPU, and of its caches. */
        .timeout_s = config->timeout_s * (setting->sharers ? 1.25 * (double)setting->sharers : 1),
        .pinned = shares_cpu || config->cpu != CPU_ANY,
        .cpu = shares_cpu ? setting->cpu : config->cpu,
        .sliced = setting->sliced,
        .follow_tree = setting->filter && runner->options.compared, /* see slow_warm_up.h */
        .fixed_layout = !config->aslr,
        .filter = setting->filter,
        .pass = setting->pass,
        .skip_queue_time = !runner->options.compared && !config->harness,
    };
    FOR_EACH (meter, runner->meters, runner->meter_count)
        if (takes_part(runner, *meter) && (*meter)->ops->adjust)
            (*meter)->ops->adjust(*meter, &runner->spec);
    runner->spec.follow_tree &= !setting->sharers || runner->options.follows_sharers;
    if (setting->cut_after_s > 0)
        runner->spec.timeout_s = setting->cut_after_s;
    service_begin_run(runner);

    pid_t child;
    if (!launcher_hold(runner->launcher, &runner->spec, &runner->outcome, &child, err))
        return false;
    trap_watch_follow(setting->trap_watch, child);
    FOR_EACH (meter, runner->meters, runner->meter_count)
        if (child && takes_part(runner, *meter) && (*meter)->ops->attach &&
            !(*meter)->ops->attach(*meter, setting->pass, child, err))
            return false;
    runner->attached = setting->metered && child;
    return true;
}

static void note_caveats(struct runner *runner)
{
    const struct child_report *report = &runner->outcome.report;
    struct caveats *caveats = &runner->record->caveats;
    if (report->left_survivors)
        caveats_add(caveats, CAVEAT_SURVIVORS,
                    "background processes outlived the command and were killed, so the rest of "
                    "their work is not measured; `wait` for them%s",
                    runner->config->command.uses_shell
                        ? " (the shell is /bin/sh, where `&>` can mean \"in the background\")"
                        : "");
    if (report->pin_errno)
        caveats_add(caveats, CAVEAT_NOT_PINNED, "it ran unpinned, because CPU %d was refused (%s)",
                    runner->spec.cpu, strerror(report->pin_errno));
    if (report->layout_errno)
        caveats_add(caveats, CAVEAT_RANDOM_LAYOUT,
                    "it ran with ASLR, because turning that off is forbidden here (%s)",
                    strerror(report->layout_errno));
}

static void note_fault(struct runner *runner, const struct meter *meter)
{
    const char *fault = meter->ops->fault ? meter->ops->fault(meter) : NULL;
    if (!fault || runner->failure.message)
        return;
    AUTO_FREE char *summary = command_summary(&runner->config->command);
    AUTO_FREE char *whole = alloc_format("`%s`: %s", summary, fault);
    runner->failure = (struct run_failure){BENCHMARK_FAILED, quotation_removed(whole)};
    if (!string_equal(whole, runner->failure.message))
        observer_note(runner->options.observer, NOTE_OUTPUT, "%s", whole);
}

static void record(struct runner *runner, const struct reading *reading)
{
    enum round_mode mode = runner->setting.mode;
    const struct metric *known = benchmark_metric(runner->record, reading->name, mode);
    /* What has no value is said once, in the solo series, unless it spoils a tandem one. */
    if (mode != ROUND_SOLO && !known && !(reading->tandem_safe && reading->status == METRIC_OK))
        return;
    /* The record keeps a reason without what it quotes, so that is shown when it first comes up. */
    if (reading->status != METRIC_OK && (!known || known->status == METRIC_OK) &&
        strstr(string_or_empty(reading->reason), QUOTATION_MARK))
        observer_note(runner->options.observer, NOTE_OUTPUT, "%s: %s", reading->name,
                      reading->reason);
    benchmark_record(runner->record, reading, mode);
}

static bool collect(struct runner *runner, struct error *err)
{
    const struct benchmark_config *config = runner->config;
    char **failure = &runner->failure.message;
    if (child_exited_with(&runner->outcome, config->expect_exit))
        note_caveats(runner);
    else if (!(runner->setting.cut_after_s > 0 && runner->outcome.report.timed_out))
        fail_run(runner, "", &config->command, &runner->spec, &runner->outcome);
    service_end_run(runner);
    const char *advice = *failure && runner->sampler && runner->sampler->advise
                             ? runner->sampler->advise(&runner->outcome)
                             : NULL;
    if (advice)
        alloc_replace(failure, alloc_format("%s\n  %s", *failure, advice));

    runner->has_profile = runner->attached;
    runner->attached = false;
    AUTO(readings) readings = {0};
    FOR_EACH (meter, runner->meters, runner->meter_count) {
        if (!takes_part(runner, *meter))
            continue;
        (*meter)->ops->collect(*meter, runner->setting.pass, &runner->outcome, &readings);
        note_fault(runner, *meter);
    }
    service_add_readings(runner, &readings);
    if (!review_end(runner, &config->command, &runner->outcome, err))
        return false;
    FOR_EACH (reading, readings.items, *failure ? 0 : readings.count)
        record(runner, reading);
    return true;
}

bool runners_run(struct runner *const *runners, size_t count, const struct progress_timer *timer,
                 struct error *err)
{
    struct launcher *launchers[MOST_CHILDREN] = {0};
    for (size_t i = 0; i < count; i++) {
        launchers[i] = runners[i]->launcher;
        if (!hold(runners[i], err))
            return false;
    }
    struct interval_watch *watch =
        runners[0]->setting.metered ? runners[0]->options.context->watch : NULL;
    bool ok = watch ? intervals_finish(launchers[0], runners[0]->counter_meter, watch, err)
                    : launchers_finish(launchers, count, timer, err);
    FOR_EACH (runner, runners, count)
        ok = ok && collect(*runner, err);
    return ok;
}

bool runner_run(struct runner *runner, const struct run_setting *setting,
                const struct progress_timer *timer, struct error *err)
{
    return runner_prepare(runner, setting, err) &&
           (runner->failure.message || runners_run(&runner, 1, timer, err));
}

bool runner_take_profile(struct runner *runner, struct profile *profile, struct error *err)
{
    if (runner->attached && !collect(runner, err))
        return false;
    bool has_profile = runner->has_profile || runner->config->is_size;
    runner->has_profile = false;
    double scale =
        runner->options.sampling->kind == &size_sampler ? 1 : service_profile_scale(runner);
    if (!has_profile || (scale == 1 && !iteration_meter_converts_profiles(runner)))
        return !has_profile || runner->sampler->take_profile(runner->sampler, profile, err);
    AUTO(profile) run = {0};
    if (!runner->sampler->take_profile(runner->sampler, &run, err))
        return false;
    iteration_meter_convert_profile(runner, &run);
    profile_scale(&run, scale);
    profile_add(profile, &run);
    return true;
}

#include "harness/measure/runner.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/meter/cachegrind.h"
#include "adapters/meter/custom.h"
#include "adapters/meter/rusage.h"
#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "adapters/sampler/choice.h"
#include "core/base/quotation.h"
#include "harness/isolation/output_folders.h"
#include "harness/measure/results_meter.h"

void mishap_release(struct mishap *mishap)
{
    free(mishap->message);
    *mishap = (struct mishap){0};
}

static void note_mishap(struct mishap *mishap, const char *role, const struct command *command,
                        const struct child_spec *spec, const struct child_outcome *outcome)
{
    AUTO_FREE char *end = child_describe_end(spec, outcome);
    mishap->status = outcome->report.timed_out ? BENCHMARK_TIMEOUT : BENCHMARK_FAILED;
    AUTO_FREE char *summary = command_summary(command);
    alloc_replace(&mishap->message, alloc_format("%s`%s` %s", role, summary, end));
}

/* Shows what a command that went wrong printed. It is an error if it ran out of room. */
static bool review_end(const struct lane *lane, const struct command *command,
                       const struct child_outcome *outcome, const char *failure, struct error *err)
{
    bool fitted = disk_check(outcome, failure, lane->cwd, lane->had_room, err);
    /* What fails under a filter is run again without it. */
    if (!fitted || (failure && !lane->filtered)) {
        AUTO_FREE char *summary = command_summary(command);
        child_show_output(outcome, summary, lane->options.observer);
    }
    return fitted;
}

static void redirect_command(const struct lane *lane, const struct command *command,
                             struct string_list *argv)
{
    redirect_arguments(lane->build->redirects, lane->config->name, &lane->plain_env, &command->argv,
                       command->uses_shell, argv);
}

static bool run_hooks(struct lane *lane, struct launcher *launcher, const char *role,
                      const struct command_list *hooks, struct child_spec spec,
                      struct mishap *mishap, struct error *err)
{
    spec.env = &lane->env;
    lane->filtered = spec.filter && hooks == &lane->config->prepare;
    FOR_EACH (hook, hooks->items, hooks->count) {
        AUTO(string_list) argv = {0};
        redirect_command(lane, hook, &argv);
        spec.argv = &argv;
        spec.cwd = lane->cwd;
        AUTO(child_outcome) outcome = {0};
        if (!launcher_run(launcher, &spec, &outcome, err))
            return false;
        lane->has_server |= outcome.report.left_survivors && hooks == &lane->config->setup;
        bool failed = !child_exited_with(&outcome, 0);
        struct error ignored;
        if (spec.stderr_path && (failed || !disk_has_room(lane->cwd)))
            file_read(spec.stderr_path, 64 << 20, &outcome.err, &ignored);
        if (failed)
            note_mishap(mishap, role, hook, &spec, &outcome);
        if (!review_end(lane, hook, &outcome, mishap->message, err))
            return false;
        if (failed)
            break;
    }
    return true;
}

/* Output goes to a file, because a server started here would block on a pipe that nobody reads. */
static bool run_lasting_hooks(struct lane *lane, const char *role, const struct command_list *hooks,
                              struct mishap *mishap, struct error *err)
{
    if (!hooks->count)
        return true;
    if (!lane->hook_launcher && !(lane->hook_launcher = launcher_open(err)))
        return false;
    AUTO_FREE char *log = alloc_format("%s/%c.log", lane->scratch.path, role[0]);
    struct child_spec spec = {
        .stdout_path = log,
        .stderr_path = log,
        .timeout_s = lane->options.hook_timeout_s,
        .spare_survivors = true,
        .filter = hooks == &lane->config->setup ? tracer_filter(lane->setup_tracer) : NULL,
        .tidies_up = hooks == &lane->config->cleanup};
    return run_hooks(lane, lane->hook_launcher, role, hooks, spec, mishap, err);
}

static char *resolve_path(const struct lane *lane, const char *path)
{
    const char *tmpdir = string_list_value(&lane->env, "TMPDIR");
    if (tmpdir && string_starts_with(path, "$TMPDIR/"))
        return alloc_format("%s%s", tmpdir, path + strlen("$TMPDIR"));
    AUTO_FREE char *own = redirect_file(lane->build->redirects, &lane->plain_env, path);
    return path_join(lane->cwd, own);
}

static void add_meter(struct lane *lane, struct meter *meter)
{
    *ARRAY_PUSH(lane->meters, lane->meter_count) = meter;
    if (meter->pass_count > lane->pass_count)
        lane->pass_count = meter->pass_count;
}

static bool open_sampler(struct lane *lane, const struct sampling *sampling, struct error *err)
{
    struct sampler_request request = sampling->request;
    request.folder = lane->sampler_folder = path_join(lane->scratch.path, "sampler");
    if (!folder_make(request.folder, err) || !(lane->sampler = sampling->kind->open(&request, err)))
        return false;
    add_meter(lane, &lane->sampler->meter);
    const char *variable = sampling->kind->output_variable;
    if (variable && !string_list_value(&lane->env, variable))
        string_list_assign(&lane->env, variable, "/dev/null");
    return true;
}

static bool open_meters(struct lane *lane, struct error *err)
{
    if (lane->options.sampling)
        return open_sampler(lane, lane->options.sampling, err);
    const struct benchmark_config *config = lane->config;
    const char *meter_name = meter_choice_names[config->meter];
    const struct sampling counting = {
        .kind = sampler_find(meter_name),
        .request = {.metrics = config->metrics, .metric_count = config->metric_count}};
    if (counting.kind) {
        if (!open_sampler(lane, &counting, err))
            return false;
    } else if (config->meter == METER_CHOICE_CACHEGRIND) {
        AUTO_FREE char *folder = path_join(lane->scratch.path, "cachegrind");
        if (!folder_make(folder, err))
            return false;
        add_meter(lane, cachegrind_meter_open(folder));
    } else if (benchmark_reports_results(config)) {
        const char *file = config->results.file;
        AUTO_FREE char *path = file ? resolve_path(lane, file) : NULL;
        add_meter(lane, results_meter_open(&config->results, path, lane->record));
    } else {
        add_meter(lane, rusage_meter_open(lane->options.compared));
    }
    if (lane->options.counters) {
        lane->counter_meter = counter_meter_open(lane->options.counters);
        add_meter(lane, lane->counter_meter);
    }
    FOR_EACH (metric, lane->config->metrics, lane->config->metric_count) {
        AUTO_FREE char *path = resolve_path(lane, metric->pattern);
        if (benchmark_only_counts(config) && metric->source == CUSTOM_REGEX)
            caveats_add(&lane->record->caveats, CAVEAT_NOT_MEASURED,
                        "%s is not read under %s, where clocks mean nothing", metric->name,
                        meter_name);
        else if (metric->source == CUSTOM_CALLS && !counting.kind)
            caveats_add(&lane->record->caveats, CAVEAT_NOT_MEASURED,
                        "%s counts calls, which needs the meter calls, llvm or ghc", metric->name);
        else if (metric->source != CUSTOM_CALLS)
            add_meter(lane, custom_meter_open(metric, path));
    }
    return true;
}

static bool make_environment(struct lane *lane, struct error *err)
{
    const struct benchmark_config *config = lane->config;
    struct redirects *redirects = lane->build->redirects;
    build_environment(lane->options.inherited, config->inherit_env, &config->env, NULL,
                      &lane->plain_env);
    if (redirects) {
        output_folders_foresee(NULL, &lane->plain_env, &redirects->moves);
        if (!redirects_settle(redirects, err))
            return false;
    }
    AUTO_FREE char *cwd = redirect_file(redirects, &lane->plain_env, string_or_empty(config->cwd));
    lane->cwd = path_join(lane->build->root, cwd);
    redirect_environment(redirects, config->name, &lane->plain_env, &lane->env);
    redirect_command(lane, &config->command, &lane->argv);
    if (string_list_value(&lane->env, "PWD") && !string_list_value(&config->env, "PWD"))
        string_list_assign(&lane->env, "PWD", lane->cwd);
    if (lane->options.shared_tmpdir || string_list_value(&config->env, "TMPDIR"))
        return true;
    AUTO_FREE char *tmpdir = path_join(lane->scratch.path, "tmp");
    string_list_assign(&lane->env, "TMPDIR", tmpdir);
    return folder_make(tmpdir, err);
}

/* NULL where there is only the user's own tree. */
static struct write_guard *guard_step(const struct lane *lane, enum guarded_kind kind)
{
    const struct redirects *redirects = lane->build->redirects;
    return redirects
               ? write_guard_new(&(struct guarded_step){redirects->tree, redirects->checkout,
                                                        lane->scratch.path, &lane->plain_env, kind})
               : NULL;
}

static bool run_setup(struct lane *lane, struct error *err)
{
    if (lane->options.traces_setup && lane->config->setup.count &&
        (lane->guard = guard_step(lane, GUARDED_SETUP)))
        lane->setup_tracer = tracer_open(write_guard_rules(lane->guard));
    AUTO(mishap) mishap = {0};
    lane->set_up = true;
    lane->had_room = disk_has_room(lane->cwd);
    bool ran = run_lasting_hooks(lane, "setup ", &lane->config->setup, &mishap, err);
    if (lane->guard)
        write_guard_report(lane->guard, &lane->writes);
    if (ran && mishap.message)
        benchmark_fail(lane->record, mishap.status, mishap.message);
    return ran;
}

bool lane_open(struct lane *lane, const struct benchmark_config *config, const struct build *build,
               struct benchmark *record, const struct lane_options *options, struct error *err)
{
    *lane = (struct lane){.config = config, .build = build, .record = record, .options = *options};
    if (!temporary_make(&lane->scratch, err) || !make_environment(lane, err) ||
        !open_meters(lane, err) || !(lane->launcher = launcher_open(err)))
        return false;
    lane->stdin_path = config->stdin_path ? resolve_path(lane, config->stdin_path) : NULL;
    if (launcher_warning(lane->launcher))
        caveats_add(&record->caveats, CAVEAT_MEMORY_FLOOR, "%s", launcher_warning(lane->launcher));
    return run_setup(lane, err);
}

void lane_close(struct lane *lane)
{
    launcher_close(lane->launcher);
    AUTO(mishap) mishap = {0};
    struct error err;
    if (lane->set_up &&
        (!run_lasting_hooks(lane, "cleanup ", &lane->config->cleanup, &mishap, &err) ||
         mishap.message))
        caveats_add(&lane->record->caveats, CAVEAT_CLEANUP_FAILED, "%s",
                    mishap.message ? mishap.message : err.message);
    launcher_close(lane->hook_launcher);
    tracer_close(lane->setup_tracer);
    write_guard_free(lane->guard);
    outside_writes_release(&lane->writes);
    footprint_release(&lane->footprint);
    FOR_EACH (meter, lane->meters, lane->meter_count)
        (*meter)->ops->close(*meter);
    if (!temporary_remove(&lane->scratch, &err))
        caveats_add(&lane->record->caveats, CAVEAT_CLEANUP_FAILED, "%s", err.message);
    free(lane->meters);
    free(lane->sampler_folder);
    free(lane->cwd);
    free(lane->stdin_path);
    string_list_release(&lane->plain_env);
    string_list_release(&lane->env);
    string_list_release(&lane->argv);
    child_outcome_release(&lane->outcome);
    *lane = (struct lane){0};
}

void lane_pad(struct lane *lane, size_t bytes)
{
    AUTO(text) padding = {0};
    text_repeat(&padding, "x", bytes);
    string_list_assign(&lane->env, "BENCHREG_PADDING", text_string(&padding));
}

bool lane_prepare(struct lane *lane, const struct run_setting *setting, struct mishap *mishap,
                  struct error *err)
{
    struct child_spec spec = {.timeout_s = lane->config->timeout_s, .filter = setting->filter};
    return run_hooks(lane, lane->launcher, "prepare ", &lane->config->prepare, spec, mishap, err);
}

static bool meter_takes_part(const struct meter *meter, const struct run_setting *setting)
{
    return setting->metered && setting->pass < meter->pass_count;
}

bool lane_hold(struct lane *lane, const struct run_setting *setting, struct error *err)
{
    const struct benchmark_config *config = lane->config;
    bool tandem = setting->mode == ROUND_TANDEM;
    lane->spec = (struct child_spec){
        .argv = &lane->argv,
        .env = &lane->env,
        .cwd = lane->cwd,
        .stdin_path = lane->stdin_path,
        .stdout_path = config->output == SINK_NULL ? "/dev/null" : NULL,
        .echo = lane->options.show_output,
        /* Each side of a tandem round gets half a CPU, and shares its caches. */
        .timeout_s = config->timeout_s * (tandem ? 2.5 : 1),
        .pinned = tandem || config->cpu != CPU_ANY,
        .cpu = tandem ? setting->tandem_cpu : config->cpu,
        .fixed_layout = !config->aslr,
        .filter = setting->filter,
    };
    FOR_EACH (meter, lane->meters, lane->meter_count)
        if (meter_takes_part(*meter, setting) && (*meter)->ops->adjust)
            (*meter)->ops->adjust(*meter, &lane->spec);
    lane->spec.follow_tree &= !tandem;

    pid_t child;
    if (!launcher_hold(lane->launcher, &lane->spec, &lane->outcome, &child, err))
        return false;
    FOR_EACH (meter, lane->meters, lane->meter_count)
        if (child && meter_takes_part(*meter, setting) && (*meter)->ops->attach &&
            !(*meter)->ops->attach(*meter, setting->pass, child, err))
            return false;
    lane->attached = setting->metered && child;
    return true;
}

static void note_caveats(struct lane *lane)
{
    const struct child_report *report = &lane->outcome.report;
    struct caveats *caveats = &lane->record->caveats;
    if (report->left_survivors)
        caveats_add(caveats, CAVEAT_SURVIVORS,
                    "background processes outlived the command and were killed, so the rest of "
                    "their work is "
                    "not measured; `wait` for them%s",
                    lane->config->command.uses_shell
                        ? " (the shell is /bin/sh, where `&>` can mean \"in the background\")"
                        : "");
    if (report->pin_errno)
        caveats_add(caveats, CAVEAT_NOT_PINNED, "it ran unpinned, because CPU %d was refused (%s)",
                    lane->spec.cpu, strerror(report->pin_errno));
    if (report->layout_errno)
        caveats_add(caveats, CAVEAT_RANDOM_LAYOUT,
                    "it ran with ASLR, because turning that off is forbidden here (%s)",
                    strerror(report->layout_errno));
}

static void note_fault(const struct lane *lane, const struct meter *meter, struct mishap *mishap)
{
    const char *fault = meter->ops->fault ? meter->ops->fault(meter) : NULL;
    if (!fault || mishap->message)
        return;
    AUTO_FREE char *summary = command_summary(&lane->config->command);
    AUTO_FREE char *whole = alloc_format("`%s`: %s", summary, fault);
    *mishap = (struct mishap){BENCHMARK_FAILED, quotation_removed(whole)};
    if (!string_equal(whole, mishap->message))
        observer_note(lane->options.observer, NOTE_OUTPUT, "%s", whole);
}

/* The record keeps a reason without what it quotes, so that is shown when it first comes up. */
static void show_unreadable(const struct lane *lane, const struct reading *reading,
                            enum round_mode mode)
{
    if (reading->status == METRIC_OK || !strstr(string_or_empty(reading->reason), QUOTATION_MARK))
        return;
    const struct metric *known = benchmark_metric(lane->record, reading->name, mode);
    if (!known || known->status == METRIC_OK)
        observer_note(lane->options.observer, NOTE_OUTPUT, "%s: %s", reading->name,
                      reading->reason);
}

bool lane_collect(struct lane *lane, const struct run_setting *setting, struct mishap *mishap,
                  struct error *err)
{
    bool failed_already = mishap->message; /* the other side of a tandem round */
    const struct benchmark_config *config = lane->config;
    if (child_exited_with(&lane->outcome, config->expect_exit))
        note_caveats(lane);
    else
        note_mishap(mishap, "", &config->command, &lane->spec, &lane->outcome);
    const char *advice = mishap->message && lane->sampler && lane->sampler->advise
                             ? lane->sampler->advise(&lane->outcome)
                             : NULL;
    if (advice)
        alloc_replace(&mishap->message, alloc_format("%s\n  %s", mishap->message, advice));

    lane->ripe = lane->attached;
    lane->attached = false;
    AUTO(readings) readings = {0};
    FOR_EACH (meter, lane->meters, lane->meter_count) {
        if (!meter_takes_part(*meter, setting))
            continue;
        (*meter)->ops->collect(*meter, setting->pass, &lane->outcome, &readings);
        note_fault(lane, *meter, mishap);
    }
    bool failed = !child_exited_with(&lane->outcome, config->expect_exit) || !failed_already;
    if (!review_end(lane, &config->command, &lane->outcome, failed ? mishap->message : NULL, err))
        return false;
    FOR_EACH (reading, readings.items, readings.count) {
        /* What has no value is said once, in the solo series, unless it spoils a tandem one. */
        bool wanted = setting->mode == ROUND_SOLO ||
                      (reading->tandem_safe && reading->status == METRIC_OK) ||
                      benchmark_metric(lane->record, reading->name, ROUND_TANDEM);
        if (!wanted || mishap->message)
            continue;
        show_unreadable(lane, reading, setting->mode);
        benchmark_record(lane->record, reading, setting->mode);
    }
    return true;
}

bool lane_run(struct lane *lane, const struct run_setting *setting, const struct ticker *ticker,
              struct mishap *mishap, struct error *err)
{
    if (!lane_prepare(lane, setting, mishap, err))
        return false;
    if (mishap->message)
        return true;
    if (setting->guard)
        write_guard_begin_command(setting->guard);
    struct interval_watch *watch = setting->metered ? lane->options.watch : NULL;
    if (!lane_hold(lane, setting, err) ||
        !(watch ? intervals_finish(lane->launcher, lane->counter_meter, watch, err)
                : launchers_finish(&lane->launcher, 1, ticker, err)))
        return false;
    return lane_collect(lane, setting, mishap, err);
}

bool lane_trace(struct lane *lane, const struct ticker *ticker, struct error *err)
{
    AUTO(mishap) mishap = {0};
    struct write_guard *guard = guard_step(lane, GUARDED_PREPARE);
    struct tracer *tracer = tracer_open(guard ? write_guard_rules(guard) : NULL);
    struct run_setting setting = {.filter = tracer_filter(tracer), .guard = guard};
    bool ran = lane_run(lane, &setting, ticker, &mishap, err);
    tracer_finish(tracer, &lane->footprint);
    tracer_close(tracer);
    if (guard)
        write_guard_report(guard, &lane->writes);
    write_guard_free(guard);
    if (ran && setting.filter && mishap.message && !lane->writes.refused) {
        mishap_release(&mishap);
        ran = lane_run(lane, &(struct run_setting){0}, ticker, &mishap, err);
        if (!mishap.message)
            footprint_mark_blind(&lane->footprint, "it fails when it is traced");
    }
    if (ran && mishap.message)
        benchmark_fail(lane->record, mishap.status, mishap.message);
    return ran;
}

bool lanes_run_tandem(struct lane *const *order, int cpu, const struct ticker *ticker,
                      struct lane **unlucky, struct mishap *mishap, struct error *err)
{
    struct launcher *launchers[] = {order[0]->launcher, order[1]->launcher};
    struct run_setting setting = {true, 0, ROUND_TANDEM, cpu, NULL, NULL};
    *unlucky = NULL;
    FOR_EACH (lane, order, COUNT_OF(launchers)) {
        if (!lane_prepare(*lane, &setting, mishap, err))
            return false;
        if (mishap->message) {
            *unlucky = *lane;
            return true;
        }
    }
    if (!lane_hold(order[0], &setting, err) || !lane_hold(order[1], &setting, err) ||
        !launchers_finish(launchers, COUNT_OF(launchers), ticker, err))
        return false;
    FOR_EACH (lane, order, COUNT_OF(launchers)) {
        if (!lane_collect(*lane, &setting, mishap, err))
            return false;
        *unlucky = mishap->message && !*unlucky ? *lane : *unlucky;
    }
    return true;
}

bool lane_harvest(struct lane *lane, struct profile *profile, struct error *err)
{
    if (lane->attached) {
        AUTO(mishap) cut_short = {0};
        if (!lane_collect(lane, &(struct run_setting){.metered = true}, &cut_short, err))
            return false;
    }
    bool ripe = lane->ripe;
    lane->ripe = false;
    return !ripe || lane->sampler->harvest(lane->sampler, profile, err);
}

#include "harness/measure/harness_suite.h"

#include <math.h>
#include <string.h>

#include "adapters/link/recorder.h"
#include "adapters/os/files.h"
#include "core/base/quotation.h"
#include "harness/config/words.h"
#include "harness/isolation/missing_input.h"

enum { MOST_OUTPUT = 64 << 20, LEAST_COUNT = 2 * BASELINE_COUNT, MOST_COUNT = 1 << 26 };
enum { MOST_GROWTH = 256, PAUSE_TRIALS = 6, THREAD_TRIALS = 2 };

/* A run takes from this to twice as long: several of the scheduler's slices, and no more. */
static const double RUN_S = 0.018;
static const double COUNTED_RUN_S = 0.003;
/* Where a baseline's time is taken off, the iterations should outweigh it. */
static const double BASELINES_A_RUN = 2;
static const double LONGEST_RUN_S = 0.5;

#define DRIVER(name, driver) &(driver),
static const struct harness_driver *const drivers[] = {NULL, HARNESS_TABLE(DRIVER)};

static struct child_spec spec_of(const struct runner *runner, const struct string_list *argv,
                                 const struct string_list *env)
{
    /* Listing may have to build, too. */
    double timeout_s =
        runner->setting.metered ? runner->config->timeout_s : runner->options.hook_timeout_s;
    return (struct child_spec){argv,
                               env,
                               runner->cwd,
                               runner->stdin_path,
                               .capture_limit = MOST_OUTPUT,
                               .timeout_s = timeout_s,
                               .fixed_layout = !runner->config->aslr};
}

static bool run_filtered(const struct harness_host *host, const struct string_list *argv,
                         const struct string_list *more, struct child_filter *filter,
                         struct child_outcome *outcome, struct error *err)
{
    const struct runner *runner = &((const struct harness_suite *)host)->runner;
    AUTO(string_list) env = {0};
    string_list_extend(&env, &runner->env);
    if (more)
        string_list_assign_all(&env, more);
    struct child_spec spec = spec_of(runner, argv, &env);
    spec.follow_tree = true;
    spec.filter = filter;
    if (!launcher_run(runner->launcher, &spec, outcome, err)) {
        err->refused = true;
        return false;
    }
    if (!outcome->report.timed_out && outcome->report.failed_step == STEP_NONE)
        return true;
    AUTO_FREE char *end = child_describe_end(&spec, outcome);
    return error_set(err, "it %s", end);
}

static bool run_command(const struct harness_host *host, const struct string_list *argv,
                        const struct string_list *more, struct child_outcome *outcome,
                        struct error *err)
{
    return run_filtered(host, argv, more, NULL, outcome, err);
}

/* Its links are recorded as a build's are, so that its programs get code layouts too. */
static bool run_linking(const struct harness_host *host, const struct string_list *argv,
                        const struct string_list *more, struct child_outcome *outcome,
                        struct error *err)
{
    const char *records = ((const struct harness_suite *)host)->links;
    if (!records)
        return run_command(host, argv, more, outcome, err);
    struct link_recorder *recorder = link_recorder_open(records, host->folder);
    struct trace_guard guard = {TRACE_WRITES, .listener = link_recorder_listener(recorder)};
    struct tracer *tracer = tracer_open(&guard);
    bool ran = run_filtered(host, argv, more, tracer_filter(tracer), outcome, err);
    AUTO(footprint) unused = {0};
    tracer_finish(tracer, &unused);
    tracer_close(tracer);
    link_recorder_close(recorder);
    return ran;
}

/* As the shell would give them to the program. */
static bool expand_words(struct harness_suite *suite, struct string_list *words, struct error *err)
{
    const struct runner *runner = &suite->runner;
    if (!runner->config->command.uses_shell) {
        string_list_extend(words, &runner->argv);
        return true;
    }
    AUTO(string_list) argv = {0};
    string_list_add(&argv, "/bin/sh");
    string_list_add(&argv, "-c");
    string_list_printf(&argv, "printf 'x%%s\\0' %s", runner->config->command.text);
    AUTO(child_outcome) outcome = {0};
    if (!run_command(&suite->host, &argv, NULL, &outcome, err))
        return false;
    AUTO(string_list) marked = {0}; /* so that an empty word is kept */
    AUTO(string_list) plain = {0};
    string_list_split(&marked, outcome.out.data, outcome.out.length, '\0');
    if (!child_exited_with(&outcome, 0) || !marked.count)
        return harness_fail(&outcome, "the shell cannot read it", err);
    const char *first = marked.items[0] + 1;
    if (first[strspn(first, VARIABLE_CHARACTERS)] == '=')
        string_list_add(&plain, "env");
    FOR_EACH (word, marked.items + string_equal(first, "exec"),
              marked.count - string_equal(first, "exec"))
        string_list_add(&plain, *word + 1);
    redirect_arguments(runner->build->redirects, runner->config->name, &runner->plain_env, &plain,
                       false, words);
    return true;
}

/* A driver's error is the suite's failure, unless it is the tool that cannot work. */
static bool take_failure(const struct harness_suite *suite, const struct error *problem,
                         char **failure, struct error *err)
{
    if (problem->refused)
        return error_set(err, "%s", problem->message);
    AUTO_FREE char *summary = command_summary(&suite->runner.config->command);
    AUTO_FREE char *whole = alloc_format("`%s`: %s", summary, problem->message);
    alloc_replace(failure, quotation_removed(whole));
    if (!string_equal(whole, *failure))
        observer_note(suite->runner.options.observer, NOTE_OUTPUT, "%s", whole);
    missing_input_advise(suite->runner.build->redirects, suite->runner.cwd, NULL, problem->message,
                         failure);
    return true;
}

bool harness_suite_list(struct harness_suite *suite, const struct benchmark_side *side,
                        const struct runner_options *options, const char *payloads,
                        struct error *err)
{
    struct runner *runner = &suite->runner;
    const struct harness_driver *driver = suite->driver = drivers[side->config->harness];
    struct benchmark_side own = {side->config, side->build, &suite->record};
    if (!temporary_make(&suite->folder, err) || !runner_open(runner, &own, options, err) ||
        (!runner->failure.message && !runner_prepare(runner, &(struct run_setting){0}, err)) ||
        (driver->install && !driver->install(payloads, &runner->env, err)))
        return false;
    if (runner->failure.message) {
        benchmark_fail(&suite->record, runner->failure.status, runner->failure.message);
        return true;
    }
    suite->host =
        (struct harness_host){run_command,        run_linking,
                              &runner->env,       side->build->redirects ? side->build->root : NULL,
                              suite->folder.path, payloads};
    if (side->build->redirects && side->config->layouts != LAYOUTS_OFF)
        suite->links = path_join(suite->folder.path, "links");
    suite->tmpdir = alloc_string(string_list_value(&runner->env, "TMPDIR"));
    /* A server would not see what these steps make. */
    bool serves = driver->serve && !side->config->setup.count && !side->config->prepare.count &&
                  !side->config->stdin_path;
    suite->servers =
        (struct fork_servers){driver, suite->folder.path, .limit = serves ? MOST_FORK_SERVERS : 0};
    AUTO(string_list) words = {0};
    struct error problem = {0};
    if (expand_words(suite, &words, &problem) &&
        driver->list(&suite->host, &words, &suite->inner, &problem) &&
        (suite->inner.count ||
         error_set(&problem, "it has no benchmarks, or its own filter matches none")))
        return true;
    inner_benchmarks_release(&suite->inner);
    AUTO_FREE char *failure = NULL;
    if (!take_failure(suite, &problem, &failure, err))
        return false;
    benchmark_fail(&suite->record, BENCHMARK_FAILED, failure);
    return true;
}

struct trial {
    bool ran;         /* else it failed, as the timed runs will show, or was skipped */
    double process_s; /* of CPU time */
    double timed_s;
    double untimed_s; /* on the wall's clock */

    double wall_s; /* timed */
    bool parallel;
    bool own_count;
};

static bool run_trial(struct inner_plan *plan, uint64_t count, struct trial *trial,
                      struct error *err)
{
    struct harness_suite *suite = plan->suite;
    AUTO_FREE char *path = path_join(suite->folder.path, "report");
    struct inner_run run = {plan->benchmark,
                            count,
                            .serial = !plan->parallel,
                            .watches_threads = plan->parallel,
                            .folder = suite->folder.path,
                            .report_path = path};
    AUTO(string_list) argv = {0};
    AUTO(string_list) env = {0};
    inner_run_command(suite->driver, &run, &argv, &env);
    struct child_spec start = spec_of(&suite->runner, &argv, &suite->runner.env);
    AUTO_FREE char *server = fork_servers_get(&suite->servers, 0, &start);
    if (server) {
        string_list_release(&argv);
        suite->driver->request(&run, server, &argv);
    }
    *trial = (struct trial){0};
    if (!tree_remove(path, err) ||
        !runner_prepare(&suite->runner, &(struct run_setting){.metered = true}, err))
        return false;
    AUTO(child_outcome) outcome = {0};
    AUTO(inner_report) report = {0};
    struct error problem = {0};
    if (!run_command(&suite->host, &argv, &env, &outcome, &problem)) {
        fork_servers_stop(&suite->servers); /* one may still be waiting for that run */
        return take_failure(suite, &problem, &plan->failure, err);
    }
    if (!child_exited_with(&outcome, 0) || !suite->driver->read(&run, &outcome, &report, &problem))
        return true;
    if (report.skipped)
        plan->benchmark = NULL;
    const struct child_usage *usage = &outcome.report.usage;
    /* Other programs' load should not shorten the runs, and time asleep should. */
    double queue_s =
        isfinite(report.queue_s) ? report.queue_s : fmax((double)usage->queue_ns / 1e9, 0);
    double process_s = (double)(usage->user_ns + usage->sys_ns) / 1e9;
    double busy_s = isfinite(report.cpu_s)
                        ? report.cpu_s
                        : process_s * report.wall_s * 1e9 / (double)usage->wall_ns;
    *trial = (struct trial){!report.skipped,
                            server ? (double)usage->wall_ns / 1e9 : process_s,
                            fmax(report.wall_s - queue_s, fmin(busy_s, report.wall_s)),
                            (double)usage->wall_ns / 1e9 - report.wall_s,
                            report.wall_s,
                            report.parallel,
                            report.executed == 0};
    return true;
}

/* Time outside the timer that grows with the count was spent with the timer paused. Other programs'
 * load adds to that time on the wall's clock, and hides it on the CPU's. So one trial can clear the
 * benchmark by the first, and it takes the second to show a pause. */
static bool find_pauses(struct inner_plan *plan, uint64_t count, struct trial few,
                        struct error *err)
{
    int shown = 0;
    for (int tries = 0; tries < PAUSE_TRIALS && shown < 2; tries++) {
        struct trial many;
        if (!run_trial(plan, count, &many, err))
            return false;
        double fixed_s = fmax(few.process_s - few.timed_s, 0);
        double margin_s = 0.02 * many.timed_s + 0.001 + fixed_s / 4;
        if (!many.ran || many.untimed_s - fmin(few.untimed_s, fixed_s) < margin_s)
            return true;
        shown += many.process_s - fixed_s - many.wall_s > margin_s;
    }
    plan->own_clock = shown > 1;
    return true;
}

static bool find_threads(struct inner_plan *plan, uint64_t count, struct error *err)
{
    plan->parallel = true;
    for (int tries = 0; plan->parallel && tries < THREAD_TRIALS; tries++) {
        struct trial trial;
        if (!run_trial(plan, count, &trial, err))
            return false;
        plan->parallel = trial.parallel;
    }
    return true;
}

/* Leaves the count 0 if it cannot tell. */
static bool calibrate(struct inner_plan *plan, struct error *err)
{
    struct harness_suite *suite = plan->suite;
    const struct harness_driver *driver = suite->driver;
    struct error problem = {0};
    suite->runner.setting.metered = true;
    if (driver->probe && !driver->probe(&suite->host, plan->benchmark, &problem))
        return take_failure(suite, &problem, &plan->failure, err);
    bool counted = benchmark_only_counts(suite->runner.config);
    uint64_t count = driver->reads_no_cpu_clock ? BASELINE_COUNT : 1;
    struct trial few;
    if (!run_trial(plan, count, &few, err))
        return false;
    double run_s = counted && !driver->counts_vary ? COUNTED_RUN_S : RUN_S;
    if (driver->reads_no_cpu_clock)
        run_s = fmax(run_s, fmin(BASELINES_A_RUN * (few.process_s - few.timed_s), LONGEST_RUN_S));
    struct trial trial = few;
    for (double cost_s = few.timed_s; trial.ran;) {
        double wanted = exp2(ceil(log2(fmax(run_s * (double)count / fmax(cost_s, 1e-9), 1))));
        plan->count = (uint64_t)fmin(wanted, MOST_COUNT);
        plan->iteration_s = cost_s / (double)count;

        if (cost_s >= run_s / 4 || count >= MOST_COUNT || trial.own_count)
            break;
        count = (uint64_t)fmin(fmin(wanted / 2, (double)count * MOST_GROWTH), MOST_COUNT);
        if (!run_trial(plan, count, &trial, err))
            return false;
        /* Untimed work in each iteration takes time too. */
        cost_s = fmax(trial.timed_s, (trial.process_s - few.process_s * 1.25) / 2);
    }
    if (counted || !driver->reads_no_cpu_clock || !trial.ran)
        return true;
    count = plan->count > LEAST_COUNT ? plan->count : LEAST_COUNT;
    return find_pauses(plan, count, few, err) && find_threads(plan, count, err);
}

bool harness_suites_calibrate(struct inner_plan *plans, size_t count, struct error *err)
{
    uint64_t least = 0;
    bool own_clock = false;
    bool subtracts = false;
    bool parallel = false;

    FOR_EACH (plan, plans, count) {
        if (!plan->benchmark)
            continue;
        if (!calibrate(plan, err))
            return false;
        least = plan->count && (!least || plan->count < least) ? plan->count : least;
        own_clock |= plan->own_clock;
        parallel |= plan->parallel;

        subtracts |= plan->suite->driver->reads_no_cpu_clock ||
                     benchmark_only_counts(plan->suite->runner.config);
    }
    uint64_t floor = subtracts ? LEAST_COUNT : 1;
    FOR_EACH (plan, plans, count) {
        plan->count = least > floor ? least : floor;
        plan->own_clock = own_clock;
        plan->parallel = parallel;
    }
    return true;
}

void harness_suite_finish(struct harness_suite *suite)
{
    runner_close(&suite->runner);
}

void harness_suite_release(struct harness_suite *suite)
{
    runner_close(&suite->runner);
    fork_servers_stop(&suite->servers);
    inner_benchmarks_release(&suite->inner);
    benchmark_release(&suite->record);
    temporary_release(&suite->folder);
    FREE_EACH(suite->tmpdir, suite->links);
    *suite = (struct harness_suite){0};
}

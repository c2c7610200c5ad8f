#include "harness/measure/sitting.h"

#include <math.h>
#include <stdlib.h>

#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "adapters/perf/counter_errors.h"
#include "harness/build/machine_turn.h"
#include "harness/judge/caveat_checks.h"
#include "harness/judge/doubt.h"
#include "harness/judge/paired.h"
#include "harness/measure/benchmark_task.h"
#include "harness/measure/file_sizes.h"
#include "harness/measure/inner_sitting.h"

/* Saving may take this part of the time between benchmarks. A kill loses no more than that. */
static const double SAVING_SHARE = 0.02;

struct schedule {
    struct measure_context *context;
    struct run *runs;
    size_t run_count;
    struct benchmark_task *tasks;
    size_t task_count;
    struct random random;
    struct thermal *thermal;
    double deadline_s;
    double next_save_s;
    const struct sitting *sitting;
    struct string_list advised;
};

/* Stored series go on only while this stays as it is, whatever becomes of how commands are run. */
static void describe_written(const char *role, const struct command *commands, size_t count,
                             struct string_list *parts)
{
    FOR_EACH (command, commands, count) {
        AUTO(string_list) argv = {0};
        command_written_argv(command, &argv);
        string_list_printf(parts, "%s %zu", role, argv.count);
        string_list_extend(parts, &argv);
    }
}

static char *digest_of_work(const struct config *config, const struct benchmark_config *benchmark,
                            bool with_recipe)
{
    AUTO(string_list) parts = {0};
    string_list_extend(&parts, with_recipe ? &benchmark->env : &(struct string_list){0});
    string_list_sort_unique(&parts);
    if (with_recipe)
        describe_written("build", config->build.items, config->build.count, &parts);
    else
        string_list_add(&parts, "as committed");
    describe_written("setup", benchmark->setup.items, benchmark->setup.count, &parts);
    describe_written("prepare", benchmark->prepare.items, benchmark->prepare.count, &parts);
    describe_written("command", &benchmark->command, 1, &parts);
    string_list_add(&parts, benchmark->cwd ? benchmark->cwd : "");
    string_list_add(&parts, benchmark->stdin_path ? benchmark->stdin_path : "");
    string_list_printf(&parts, "%d %d %d %d", benchmark->expect_exit,
                       benchmark->output == SINK_NULL, benchmark->inherit_env,
                       benchmark->cpu != CPU_ANY);
    describe_written("service", &benchmark->service.command,
                     benchmark->service.command.text != NULL, &parts);
    if (config->tune)
        string_list_add(&parts, "tune");
    if (benchmark->harness)
        string_list_add(&parts, harness_names[benchmark->harness]);
    return digest_strings(&parts);
}

char *sitting_definition(const struct config *config, const struct benchmark_config *benchmark)
{
    return digest_of_work(config, benchmark, true);
}

char *sitting_workload(const struct config *config, const struct benchmark_config *benchmark)
{
    return digest_of_work(config, benchmark, false);
}

static void name_sides(const struct sitting *sitting, struct run *runs)
{
    const char *names[MOST_SIDES] = {0};
    for (size_t i = 0; i < sitting->side_count; i++)
        names[i] = sitting->sides[i].name;
    if (sitting->side_count > 1)
        run_name_sides(runs, names, sitting->side_count);
}

static struct judge_rules rules_of(const struct config *config, size_t index, size_t head_count)
{
    return (struct judge_rules){&config->benchmarks[index].thresholds, config_suite_size(config),
                                head_count};
}

static void begin_run(const struct measure_context *context, const struct sitting *sitting,
                      const struct sitting_side *side, const char *sitting_id, struct run *run)
{
    const struct config *config = side->config;
    *run = (struct run){.id = system_unique_id(),
                        .sitting = alloc_string(sitting_id),
                        .suite = alloc_string(config->name),
                        .commit = alloc_string(side->revision->commit),
                        .subject = alloc_string(side->revision->subject),
                        .dirty = side->revision->dirty,
                        .toolchain = alloc_string(side->toolchain),
                        .partial = true,
                        .shard = config->shard,
                        .started = clock_timestamp()};
    string_list_extend(&run->parents, &side->revision->parents);
    machine_copy(&run->machine, context->machine);
    FOR_EACH (wanted, config->benchmarks, config->benchmark_count) {
        struct benchmark *benchmark = ARRAY_PUSH(run->benchmarks, run->benchmark_count);
        benchmark->name = alloc_string(wanted->name);
        benchmark->command = alloc_string(wanted->command.text);
        benchmark->definition = sitting_definition(config, wanted);
        if (config->recipe_source != RECIPE_NOT_COMMITTED)
            benchmark->series =
                digest_of_work(config, wanted, config->recipe_source == RECIPE_OVERRIDDEN);
        benchmark->sink = alloc_string(wanted->output == SINK_NULL ? "null" : "pipe");
        if (side->build->failure &&
            (!sitting->chosen || sitting->chosen[wanted - config->benchmarks]))
            benchmark_fail(benchmark, side->build->status, side->build->failure);
    }
}

static struct benchmark_side side_of(const struct schedule *schedule, size_t side, size_t index)
{
    const struct sitting_side *given = &schedule->sitting->sides[side];
    return (struct benchmark_side){&given->config->benchmarks[index], given->build,
                                   &schedule->runs[side].benchmarks[index]};
}

/* Before any benchmark can change the file, or put another layout in its place. */
static void measure_size(const struct schedule *schedule, const struct sitting *sitting,
                         size_t index)
{
    struct benchmark_side sides[MOST_SIDES];
    for (size_t i = 0; i < sitting->side_count; i++)
        sides[i] = side_of(schedule, i, index);
    file_size_measure(sides, sitting->side_count, schedule->context->observer);
}

static bool asks_for_counters(const struct benchmark_config *benchmark)
{
    FOR_EACH (threshold, benchmark->thresholds.items, benchmark->thresholds.count)
        if (!threshold->off && (string_starts_with(threshold->metric, METRIC_INSTRUCTIONS) ||
                                string_starts_with(threshold->metric, "cycles")))
            return true;
    return benchmark->events.count || benchmark->topdown;
}

/* In full only for those who asked for counters. The others are told what they could mend. */
static void advise_on_counters(struct schedule *schedule, const struct benchmark_config *benchmark)
{
    const struct measure_context *context = schedule->context;
    const struct counter_plan *counters = counter_plans_find(context->plans, benchmark);
    const struct string_list *advice = counters ? counter_plan_advice(counters) : NULL;
    bool asked = asks_for_counters(benchmark);
    FOR_EACH (paragraph, advice ? advice->items : NULL, advice->count) {
        enum counter_error error = counter_error_of_advice(*paragraph);
        bool no_pmu = error == COUNTER_ERROR_NO_PMU;
        bool in_full = !no_pmu && (asked || context->shows_counts || !error);
        if (in_full)
            observer_note(context->observer, NOTE_WARNING, "%s", *paragraph);
        else if (no_pmu && asked)
            observer_note(
                context->observer, NOTE_WARNING,
                "this machine has no PMU; `meter: cachegrind` counts instructions without one");
        else if (!no_pmu && error != COUNTER_ERROR_USER_ONLY)
            observer_note(context->observer, NOTE_WARNING,
                          "at least one counter is missing: %s; -v says more",
                          counter_error_reason(error));
        if (!in_full && !string_list_contains(&schedule->advised, *paragraph)) {
            string_list_add(&schedule->advised, *paragraph);
            observer_note(context->observer, NOTE_DETAIL, "%s", *paragraph);
        }
    }
}

static void plan_task(struct schedule *schedule, const struct sitting *sitting, size_t index)
{
    const struct measure_context *context = schedule->context;
    const struct config *config = sitting->sides[sitting->side_count - 1].config;
    const struct benchmark_config *benchmark = &config->benchmarks[index];
    struct benchmark_task *task = ARRAY_PUSH(schedule->tasks, schedule->task_count);
    *task = (struct benchmark_task){
        .config = benchmark,
        .options = {context, .hook_timeout_s = config->build_timeout_s},
        .rules = rules_of(config, index, sitting->side_count - (sitting->side_count > 1)),
        .random = &schedule->random,
        .thermal = benchmark_only_counts(benchmark) ? NULL : schedule->thermal,
        .max_wait_s = config->cool_down_s,
    };
    for (size_t i = 0; i < sitting->side_count; i++)
        *ARRAY_PUSH(task->sides, task->side_count) = side_of(schedule, i, index);
    for (size_t i = 0; i < sitting->side_count; i++)
        if (sitting->sides[i].built_as_base)
            caveats_add(&schedule->runs[i].benchmarks[index].caveats, CAVEAT_IDENTICAL_BUILDS,
                        "the two builds are byte-identical, so only scripts or data can differ");
    advise_on_counters(schedule, benchmark);
}

void measure_store(const struct measure_context *context, struct run *runs, size_t count)
{
    if (!context->save(context->store, runs, count, context->observer))
        *context->unstored = true;
}

/* False if there is nothing to store, or nowhere. */
static bool prepare_to_store(struct schedule *schedule)
{
    if (schedule->sitting->inspect)
        schedule->sitting->inspect(schedule->sitting->inspector,
                                   &schedule->runs[schedule->run_count - 1]);
    bool any = false;
    FOR_EACH (run, schedule->runs, schedule->run_count)
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
            any |= !benchmark_is_blank(benchmark);
    return any && schedule->context->store;
}

/* If this fails, measuring goes on: the last save stores it all, or sets it aside. */
static void save_so_far(struct schedule *schedule)
{
    double began_s = clock_now_s();
    struct error ignored;
    if (prepare_to_store(schedule))
        store_save(schedule->context->store, schedule->runs, schedule->run_count, &ignored);
    double took_s = clock_now_s() - began_s;
    schedule->next_save_s = began_s + took_s / SAVING_SHARE;
    schedule->deadline_s += took_s; /* it may have waited for another writer */
}

static double allowance_s(const struct schedule *schedule, size_t sharers)
{
    return (schedule->deadline_s - clock_now_s()) / (double)sharers;
}

static bool run_task(struct schedule *schedule, struct benchmark_task *task, size_t sharers,
                     struct error *err)
{
    struct observer *observer = schedule->context->observer;
    inner_sides_begin(task->sides, &task->side_count);
    bool has_work = false;
    FOR_EACH_HEAD(side, task)
    has_work |= !side->record->failure;
    if (has_work)
        observer_note(observer, NOTE_ROUTINE, "measuring %s (%td of %zu)%s", task->config->name,
                      task - schedule->tasks + 1, schedule->task_count,
                      task->begun ? " further" : "");
    bool ok = !has_work || benchmark_task_run(task, allowance_s(schedule, sharers), err);
    inner_sides_end(task->sides, task->side_count);
    FOR_EACH_HEAD(side, task)
    {
        if (!ok)
            caveats_add(&side->record->caveats, CAVEAT_INTERRUPTED, "measuring was cut short");
        else if (side->record->failure)
            observer_note(observer, NOTE_ERROR, "%s", side->record->failure);
    }
    if (!ok)
        return false;
    if (clock_now_s() >= schedule->next_save_s)
        save_so_far(schedule);
    return true;
}

static bool wants_more(const struct benchmark_task *task, double allowance_s, bool only_in_doubt)
{
    return benchmark_task_wants_more(task, allowance_s) &&
           (!only_in_doubt || doubt_remains(&task->stopping));
}

/* Shares out what is left of the total budget, among those with some of their own left. */
static bool run_further(struct schedule *schedule, bool only_in_doubt, struct error *err)
{
    for (bool progressed = true; progressed;) {
        size_t open = 0;
        FOR_EACH (task, schedule->tasks, schedule->task_count)
            open += wants_more(task, allowance_s(schedule, 1), only_in_doubt);
        progressed = false;
        FOR_EACH (task, schedule->tasks, schedule->task_count) {
            if (!open || !wants_more(task, allowance_s(schedule, 1), only_in_doubt))
                continue;
            if (benchmark_task_wants_more(task, allowance_s(schedule, open))) {
                if (!run_task(schedule, task, open, err))
                    return false;
                progressed = true;
            }
            open--;
        }
    }
    return true;
}

/* What settled benchmarks left of their own budgets goes to those still in doubt. */
static bool run_on_spare_budget(struct schedule *schedule, struct error *err)
{
    double spare_s = 0;
    size_t open = 0;
    FOR_EACH (task, schedule->tasks, schedule->task_count) {
        spare_s += task->stopping.fixed_runs ? 0 : task->stopping.budget_s - task->stopping.spent_s;
        open += doubt_remains(&task->stopping);
    }
    FOR_EACH (task, schedule->tasks, schedule->task_count) {
        struct stopping_rule *stopping = &task->stopping;
        if (!open || !doubt_remains(stopping))
            continue;
        stopping->shared_budget_s = task->config->entry_budget_s;
        double own_s = stopping->budget_s;
        double spent_s = stopping->spent_s;
        double offer_s = fmin(spare_s, allowance_s(schedule, 1)) / (double)open--;
        stopping->budget_s = doubt_budget_s(stopping, offer_s - task->setup_s);
        if (stopping->budget_s <= own_s || !benchmark_task_wants_more(task, offer_s)) {
            stopping->budget_s = own_s;
            continue;
        }
        FOR_EACH_HEAD(side, task)
        caveats_add(&side->record->caveats, CAVEAT_OVER_BUDGET,
                    "it was in doubt, and got time that other benchmarks did not need");
        if (!run_task(schedule, task, 1, err))
            return false;
        spare_s -= stopping->spent_s - spent_s + task->setup_s;
    }
    return true;
}

/* Each benchmark gets an equal part of the time that is left. What the quick ones did not need goes
 * first to open verdicts, and only then to lesser metrics. */
static bool run_schedule(struct schedule *schedule, struct error *err)
{
    for (size_t i = 0; i < schedule->task_count; i++)
        if (!run_task(schedule, &schedule->tasks[i], schedule->task_count - i, err))
            return false;
    bool limited = isfinite(schedule->deadline_s);
    return (!limited || run_further(schedule, true, err)) && run_on_spare_budget(schedule, err) &&
           (!limited || run_further(schedule, false, err));
}

bool sitting_measure(struct measure_context *context, const struct sitting *given,
                     struct runs *runs, struct error *err)
{
    AUTO(inner_sitting) inner = {0};
    const struct sitting *sitting = &inner.sitting;
    struct run measured[COUNT_OF(sitting->sides)] = {0};
    AUTO(machine_turn) turn = {0};
    if (!machine_turn_take(&turn, LOCK_TO_MEASURE, context->observer, err) ||
        !inner_sitting_init(&inner, context, given, err))
        return false;
    const struct config *config = sitting->sides[sitting->side_count - 1].config;
    machine_turn_tune(&turn, context->system_root, config->tune, context->observer);
    AUTO(thermal) thermal = {0};
    thermal_init(&thermal, context->system_root, config, context->inherited, context->observer);
    struct schedule schedule = {context,
                                measured,
                                sitting->side_count,
                                .random = {context->seed++},
                                .thermal = &thermal,
                                .sitting = sitting};
    AUTO_FREE char *sitting_id = system_unique_id();
    for (size_t i = 0; i < sitting->side_count; i++)
        begin_run(context, sitting, &sitting->sides[i], sitting_id, &measured[i]);
    name_sides(sitting, measured);
    for (size_t index = 0; index < config->benchmark_count; index++) {
        if (sitting->chosen && !sitting->chosen[index])
            continue;
        if (config->benchmarks[index].is_size)
            measure_size(&schedule, sitting, index);
        else
            plan_task(&schedule, sitting, index);
    }

    schedule.deadline_s = clock_now_s() + context->time_left_s;
    bool finished = run_schedule(&schedule, err);
    context->time_left_s = allowance_s(&schedule, 1);
    FOR_EACH (task, schedule.tasks, schedule.task_count)
        free(task->sides);
    free(schedule.tasks);
    string_list_release(&schedule.advised);
    FOR_EACH (run, measured, sitting->side_count) {
        run->partial = !finished;
        run_drop_blank_benchmarks(run);
    }
    FOR_EACH (head, measured, sitting->side_count)
        FOR_EACH (benchmark, head->benchmarks,
                  head->role == ROLE_BASE ? 0 : head->benchmark_count) {
            caveats_check_samples(benchmark);
            if (turn.untuned)
                caveats_add(&benchmark->caveats, CAVEAT_NOT_TUNED, "%s", turn.untuned);
        }
    if (prepare_to_store(&schedule))
        measure_store(context, schedule.runs, schedule.run_count);
    FOR_EACH (run, measured, sitting->side_count)
        runs_take(runs, run);
    return finished;
}

bool sitting_measure_unstored(struct measure_context *context, const struct sitting *sitting,
                              struct runs *runs, struct error *err)
{
    struct store *store = context->store;
    context->store = NULL;
    bool ok = sitting_measure(context, sitting, runs, err);
    context->store = store;
    return ok;
}

void sitting_judge(const struct config *given, const struct run *base, struct run *head,
                   size_t head_count, struct comparisons *comparisons)
{
    AUTO(inner_view) view = {0};
    inner_view_of_run(&view, given, head);
    const struct config *config = &view.config;
    FOR_EACH (before, base->benchmarks, base->benchmark_count)
        if (config_has_lost_inner(given, head, before->name))
            gate_declare_whole(&(struct benchmark){.name = before->name}, VERDICT_REMOVED,
                               comparisons)
                ->side = alloc_string(head->side);
    for (size_t i = 0; i < config->benchmark_count; i++) {
        const struct benchmark_config *wanted = &config->benchmarks[i];
        struct benchmark *benchmark = run_benchmark(head, wanted->name, i);
        if (!benchmark)
            continue;
        struct judge_rules rules = rules_of(config, i, head_count);
        struct comparisons own = {0};
        judge_paired(&rules, run_benchmark(base, wanted->name, i), benchmark, &own);
        caveats_check_unsettled(benchmark, &own);
        FOR_EACH (comparison, own.items, own.count)
            comparison->side = alloc_string(head->side);
        comparisons_take(comparisons, &own);
    }
}

#include "harness/measure/benchmark_task.h"

#include <math.h>
#include <sys/param.h>

#include "adapters/os/clock.h"
#include "adapters/os/host.h"
#include "harness/measure/iteration_meter.h"
#include "harness/measure/layout_probe.h"
#include "harness/measure/sameness_check.h"
#include "harness/measure/slice_checks.h"
#include "harness/measure/slow_warm_up.h"
#include "harness/measure/tandem_choice.h"

static const size_t ROUNDS_TO_JUDGE_SLICES[] = {[ROUND_SOLO] = 3, [ROUND_TANDEM] = 2};
enum { MOST_REPEATS = 3, AMPLE_BLOCKS = 16 };
static const double PROBING_SHARE = 1.0 / 3; /* of the budget */

static double forecast_s(const struct executor *executor)
{
    const struct stopping_rule *stopping = executor->caller;
    size_t rounds = stopping->rounds[ROUND_SOLO] + stopping->rounds[ROUND_TANDEM];
    size_t most = stopping_rule_most_rounds(stopping);
    double whole_s = stopping->fixed_runs ? NAN : fmin(stopping->budget_s, stopping->limit_s);
    return rounds && most >= rounds
               ? fmin(whole_s, stopping->spent_s + (double)(most - rounds) * stopping->round_s)
               : whole_s;
}

static void set_method(struct benchmark_task *task, bool tandem, const char *why)
{
    task->stopping.tandem = tandem;
    task->method_chosen = true;
    task->options.sliced &= tandem;
    const char *name = task->options.sliced ? "tandem, in time slices"
                       : tandem             ? "tandem"
                                            : METHOD_TURNS;
    AUTO_FREE char *method = why ? alloc_format("%s: %s", name, why) : NULL;
    FOR_EACH (side, task->sides, task->side_count) {
        alloc_replace(&side->record->method, alloc_string(method));
        if (!tandem)
            benchmark_drop_metrics(side->record, ROUND_TANDEM);
    }
    if (!tandem)
        task->stopping.rounds[ROUND_TANDEM] = 0;
    const struct measure_context *context = task->options.context;
    if (why)
        observer_note(context->observer, tandem || context->reports_turns ? NOTE_DETAIL : NOTE_STEP,
                      "%s: %s", task->config->name, method);
}

/* A repair must be able to pass, so the heads go on without a base that has failed. */
static void drop_failed_sides(struct benchmark_task *task)
{
    struct stopping_rule *stopping = &task->stopping;
    stopping->head_count = 0;
    FOR_EACH_HEAD(side, task)
    if (!side->record->failure)
        stopping->heads[stopping->head_count++] = side->record;
    if (!stopping->base || !stopping->base->failure)
        return;
    FOR_EACH_HEAD(side, task)
    caveats_add(&side->record->caveats, CAVEAT_BASE_FAILED, "it is new, because on the base %s",
                stopping->base->failure);
    set_method(task, false, NULL);
    stopping->base = NULL;
}

static bool is_undecided(const struct benchmark_task *task)
{
    return task->stopping.base && task->stopping.head_count && !task->method_chosen;
}

static void choose_method_by_config(struct benchmark_task *task)
{
    const struct benchmark_config *config = task->config;
    task->options.sliced = config->mode == MODE_SLICED;
    if (benchmark_only_counts(config))
        set_method(task, false, METHOD_FOR_COUNTS);
    else if (service_fixed_port(config))
        set_method(task, false,
                   "its service has a fixed port; for tandem, have it listen on $PORT");
    else if (iteration_meter_needs_turns(config))
        set_method(task, false, iteration_meter_needs_turns(config));
    else if (config->results.declared)
        set_method(task, false, METHOD_FOR_RESULTS);
    else if (config->mode != MODE_AUTO)
        set_method(task, config->mode != MODE_INTERLEAVED, METHOD_AS_ASKED);
    else if (!config->warmup)
        set_method(task, false, "there is no warm-up to trace; use --warmup 1 or --mode tandem");
}

static void choose_method_by_solo_round(struct benchmark_task *task,
                                        const struct executor *executor)
{
    AUTO_FREE char *too_large = tandem_check_memory(
        task->sides, task->side_count, host_available_memory(task->options.context->system_root));
    AUTO_FREE char *parallel = tandem_check_threads(task->sides, task->side_count);
    AUTO_FREE char *unfit = parallel ? slices_check_fit(executor->runners, task->side_count) : NULL;
    AUTO_FREE char *why = alloc_format("%s, and %s", parallel ? parallel : "it is serial",
                                       unfit ? unfit : "the sides share nothing that they write");
    task->options.sliced = task->parallel = parallel;
    set_method(task, !too_large && !unfit, too_large ? too_large : why);
}

/* Returns why they are unfit, if that is sure. */
static char *review_slices(struct benchmark_task *task, const struct executor *executor)
{
    const struct stopping_rule *stopping = &task->stopping;
    char *waits = slices_check_waits(executor->runners, task->side_count);
    char *work = waits || task->split.state == SPLIT_IN_USE
                     ? NULL
                     : slices_check_work(task->sides, task->side_count);
    /* One run's CPU time can be an outlier, so a doubt asks for more rounds before it counts. */
    size_t most = stopping->fixed_runs ? stopping->fixed_runs : SIZE_MAX;
    bool too_few[ROUND_MODE_COUNT];
    for (enum round_mode mode = 0; mode < ROUND_MODE_COUNT; mode++)
        too_few[mode] = work && stopping->rounds[mode] < MIN(most, ROUNDS_TO_JUDGE_SLICES[mode]);
    if (too_few[ROUND_SOLO] || too_few[ROUND_TANDEM])
        alloc_replace(&work, NULL);
    task->doubts_slices =
        too_few[ROUND_SOLO] || too_few[ROUND_TANDEM] ||
        (!task->warm_up_is_solo && slices_may_hide_waits(task->sides, task->side_count));
    task->doubt_mode = too_few[ROUND_TANDEM] ? ROUND_TANDEM : ROUND_SOLO;
    return waits ? waits : work;
}

/* A service's times here would be its load generator's. A set number of rounds or layouts holds
 * for every metric. */
static bool may_split(const struct benchmark_task *task, enum round_mode mode)
{
    return mode == ROUND_TANDEM && task->parallel && task->options.sliced &&
           !task->stopping.fixed_runs && task->config->layouts <= LAYOUTS_OFF &&
           !task->config->service.command.text;
}

static void review_split(struct benchmark_task *task, struct executor *executor)
{
    bool failed = executor->collision;
    /* A failure on one CPU, such as a timeout, says nothing against slices. */
    if (task->split.state == SPLIT_ON_TRIAL)
        alloc_replace(&executor->collision, NULL);
    if (!split_tandem_review(&task->split, executor->runners, task->side_count, failed))
        return;
    task->stopping.rounds[ROUND_TANDEM] = 1;
    set_method(task, true,
               "it runs in parallel, and the slices were noisy; so they give its wall time, and "
               "rounds on one CPU give its CPU time");
}

static void forget_warm_up(struct benchmark_task *task)
{
    FOR_EACH (side, task->sides, task->side_count)
        benchmark_drop_metrics(side->record, ROUND_SOLO);
    task->stopping.rounds[ROUND_SOLO] = 0;
    task->warm_up_is_solo = false;
}

static bool warm_up(struct benchmark_task *task, struct executor *executor, struct error *err)
{
    drop_failed_sides(task);
    if (is_undecided(task))
        choose_method_by_config(task);
    if (!executor_warm_up(executor, is_undecided(task), err))
        return false;
    drop_failed_sides(task);
    AUTO_FREE char *reason =
        is_undecided(task) ? tandem_check_sharing(executor->runners, task->side_count) : NULL;
    if (reason)
        set_method(task, false, reason);
    if (is_undecided(task) &&
        (task->stopping.round_s = slow_warm_up_record(executor->runners, task->side_count)) > 0) {
        task->warm_up_is_solo = true;
        task->stopping.rounds[ROUND_SOLO] = 1;
        choose_method_by_solo_round(task, executor);
        if (!task->stopping.tandem)
            forget_warm_up(task);
    }
    return true;
}

static void review_method(struct benchmark_task *task, const struct executor *executor,
                          enum round_mode mode)
{
    AUTO_FREE char *reason = NULL;
    if (executor->collision) {
        reason =
            alloc_format("with two copies at once%s, %s",
                         task->options.sliced ? ", each stopped in turn" : "", executor->collision);
    } else if (mode == ROUND_TANDEM && !task->options.sliced &&
               executor->runners[0].outcome.report.pin_errno) {
        reason = alloc_string("tandem needs both sides on one CPU, and pinning is refused here");
    } else if (task->parallel && task->stopping.tandem) {
        reason = review_slices(task, executor);
    } else if (is_undecided(task)) {
        choose_method_by_solo_round(task, executor);
    }
    if (reason)
        set_method(task, false, reason);
    if (task->warm_up_is_solo &&
        !(task->stopping.tandem && slow_warm_up_stands(task->sides, task->side_count)))
        forget_warm_up(task);
}

/* If a block's luck and a round's noise are alike in size, the cheapest way to a given precision is
 * the root of the ratio of their costs. The budget must hold enough blocks for a verdict. */
static void choose_block_size(struct benchmark_task *task, const struct executor *executor,
                              enum round_mode mode, double round_s)
{
    const struct stopping_rule *stopping = &task->stopping;
    double most = stopping->fixed_runs
                      ? (double)stopping->fixed_runs / AMPLE_BLOCKS
                      : (stopping->budget_s / AMPLE_BLOCKS - executor->restart_s) / round_s;
    double size = round(fmin(sqrt(executor->block_s / round_s), floor(most)));
    FOR_EACH (side, task->sides, task->side_count)
        side->record->block_rounds[mode] = size > 1 && stopping->base ? (size_t)size : 0;
}

/* Linking and waiting are not measuring, so they come out of the suite's time alone. */
static void leave_out(struct benchmark_task *task, struct executor *executor, double seconds)
{
    executor->origin_s += seconds;
    task->stopping.limit_s -= seconds;
}

static void note_layouts(struct benchmark_task *task)
{
    struct layout_rounds *layouts = &task->layouts;
    FOR_EACH (side, task->sides, task->side_count) {
        side->record->layouts.count = layouts->made > 1 ? layouts->made : 0;
        for (enum round_mode mode = 0; layouts->abandoned && mode < ROUND_MODE_COUNT; mode++) {
            benchmark_drop_metrics(side->record, mode);
            task->stopping.rounds[mode] = side->record->block_rounds[mode] = 0;
        }
    }
    if (layouts->abandoned && task->split.state == SPLIT_IN_USE) {
        task->split.state = SPLIT_UNFIT;
        set_method(task, true, "it runs in parallel");
    }
    layouts->abandoned = false;
    struct stopping_rule *stopping = &task->stopping;
    if (layouts->made > 1)
        stopping->layouts_s = layouts->linking_s + (LAYOUT_STRATA + 1) * stopping->round_s;
    size_t size = task->sides->record->block_rounds[stopping->tandem ? ROUND_TANDEM : ROUND_SOLO];
    if (task->config->layouts != LAYOUTS_AUTO)
        stopping->least_rounds = layouts->most * MAX(size, 1);
}

static bool run_round(struct benchmark_task *task, struct executor *executor, enum round_mode mode,
                      struct error *err)
{
    struct stopping_rule *stopping = &task->stopping;
    if (mode == ROUND_SOLO && task->warm_up_is_solo)
        forget_warm_up(task);
    bool splits = may_split(task, mode);
    size_t done =
        splits ? split_tandem_plan(&task->split, stopping, executor->runners, task->side_count)
               : stopping->rounds[mode];
    executor->options.sliced = splits ? task->split.sliced : task->options.sliced;
    size_t size = MAX(task->sides[0].record->block_rounds[mode], 1);
    executor->services.together = stopping->tandem || !task->method_chosen;
    executor->services.mode = mode;
    double linking_s = task->layouts.linking_s;
    if (!executor_enter_block(executor, done / size, done % size == 0, err))
        return false;
    leave_out(task, executor, task->layouts.linking_s - linking_s);
    double began_s = clock_now_s();
    if (!executor_round(executor, mode, err))
        return false;
    /* What a suite's benchmarks share comes out of the suite's time alone. */
    double shared_s = 0;
    FOR_EACH (runner, executor->runners, executor->side_count)
        shared_s += iteration_meter_take_start_s(runner);
    executor->origin_s += shared_s;
    stopping->limit_s -= shared_s;
    double took_s = clock_now_s() - began_s - shared_s;
    if (!stopping->rounds[mode])
        choose_block_size(task, executor, mode, took_s);
    stopping->round_s = stopping->round_s > 0 ? 0.7 * stopping->round_s + 0.3 * took_s : took_s;
    stopping->last_mode = mode;
    stopping->rounds[mode]++;
    drop_failed_sides(task);
    if (splits && stopping->tandem)
        review_split(task, executor);
    if (!task->layouts.abandoned)
        review_method(task, executor, mode);
    note_layouts(task);
    return true;
}

static bool is_throttled(const struct benchmark_task *task)
{
    return caveats_has(&task->sides[0].record->caveats, CAVEAT_THROTTLED);
}

static void forget_round(struct benchmark_task *task, enum round_mode mode)
{
    size_t *rounds = &task->stopping.rounds[mode];
    *rounds -= *rounds > 0; /* a change of method may have dropped them all */
    FOR_EACH (side, task->sides, task->side_count)
        if (may_split(task, mode))
            split_tandem_forget(&task->split, side->record);
        else
            benchmark_keep_rounds(side->record, mode, *rounds, *rounds);
}

/* A round in which the board was slowed is dropped, so that the stopping rule asks for it again. */
static bool run_cool_round(struct benchmark_task *task, struct executor *executor,
                           enum round_mode mode, size_t *repeats, struct error *err)
{
    double max_wait_s = task->max_wait_s;
    bool ok = thermal_await(task->thermal, &task->max_wait_s, err);
    leave_out(task, executor, max_wait_s - task->max_wait_s);
    if (!ok || !run_round(task, executor, mode, err))
        return false;
    AUTO_FREE char *cause = thermal_throttling(task->thermal);
    *repeats = cause ? *repeats + 1 : 0;
    if (cause && *repeats <= MOST_REPEATS && task->stopping.head_count) {
        observer_note(task->options.context->observer, NOTE_STEP, "%s: repeating a round: %s",
                      task->config->name, cause);
        forget_round(task, mode);
    } else if (cause) {
        FOR_EACH (side, task->sides, task->side_count)
            caveats_add(&side->record->caveats, CAVEAT_THROTTLED,
                        "the board was slowed (%s), so this is no verdict and no baseline", cause);
    }
    return true;
}

static void mark_stop(struct benchmark_task *task, enum benchmark_stop why)
{
    FOR_EACH (side, task->sides, task->side_count) {
        side->record->stop = why;
        side->record->limits = (struct limits){0};
        side->record->seconds = task->stopping.spent_s;
    }
}

static void mark_limits(struct benchmark_task *task, enum benchmark_stop why)
{
    enum limit reached = stopping_rule_limit(&task->stopping, why);
    if (reached == LIMIT_BUDGET && task->config->entry_budget_s > task->config->budget_s)
        reached = LIMIT_SHARED_BUDGET;
    FOR_EACH (side, task->sides, task->side_count)
        side->record->limits = (struct limits){reached, stopping_rule_most_rounds(&task->stopping),
                                               task->layouts.most};
}

static bool run_rounds(struct benchmark_task *task, struct executor *executor, struct error *err)
{
    size_t repeats = 0; /* throttled rounds in a row */
    while (task->stopping.head_count) {
        task->stopping.spent_s = executor_spent_s(executor);
        mark_stop(task, STOP_EARLY);
        struct next_round next = stopping_rule_next(&task->stopping);
        if (task->doubts_slices && task->stopping.tandem && !task->stopping.fixed_runs)
            next = (struct next_round){.mode = task->doubt_mode};
        if (next.stop) {
            mark_stop(task, next.why);
            mark_limits(task, next.why);
        }
        /* Once it is throttled, more rounds could settle nothing. */
        if (next.stop || (is_throttled(task) && !task->stopping.fixed_runs))
            break;
        FOR_EACH_HEAD(side, task)
        if (next.overruns)
            caveats_add(&side->record->caveats, CAVEAT_OVER_BUDGET,
                        "measuring went on past the budget, to settle a suspected change");
        if (!(task->thermal && !is_throttled(task)
                  ? run_cool_round(task, executor, next.mode, &repeats, err)
                  : run_round(task, executor, next.mode, err)))
            return false;
    }
    return true;
}

/* The same binaries have the same luck. */
static bool needs_layouts(const struct benchmark_task *task)
{
    FOR_EACH_HEAD(side, task)
    if (side->record->sameness.finding != SAMENESS_FILES)
        return true;
    return task->config->layouts != LAYOUTS_AUTO;
}

static void open_layouts(struct benchmark_task *task, struct executor *executor, bool first)
{
    const struct benchmark_config *config = task->config;
    size_t most = config->layouts == LAYOUTS_AUTO ? MOST_LAYOUTS : (size_t)config->layouts;
    if (first && task->stopping.base && !benchmark_only_counts(config) && needs_layouts(task))
        task->layouts = (struct layout_rounds){
            config->runs ? MIN(most, (size_t)config->runs) : most, .budget_s = config->budget_s};
    layout_rounds_open(&task->layouts, executor->runners, task->side_count);
}

/* Only the first link shows whether there will be layouts. */
static bool check_loops(struct benchmark_task *task, struct executor *executor, struct error *err)
{
    if (!task->config->plan || !task->stopping.head_count)
        return true;
    size_t layout;
    double linking_s = task->layouts.linking_s;
    if (!layout_rounds_make(&task->layouts, 0, &layout, err))
        return false;
    leave_out(task, executor, task->layouts.linking_s - linking_s);
    return layout || sameness_check_loops(executor->runners, task->side_count, err);
}

static bool probe_layouts(struct benchmark_task *task, struct executor *executor, struct error *err)
{
    const struct stopping_rule *stopping = &task->stopping;
    if (!stopping->base || !stopping->head_count || !stopping->tandem || is_throttled(task) ||
        stopping->heads[0]->layouts.probed)
        return true;
    double allowance_s =
        fmin(PROBING_SHARE * stopping->budget_s, stopping->limit_s - stopping->spent_s);
    /* Where rounds are split, the probes are of the kind that gave the primary metric. */
    executor->options.sliced =
        task->options.sliced &&
        (task->split.state != SPLIT_IN_USE ||
         string_equal(gate_primary_metric(stopping->base), METRIC_WALL_TIME));
    bool ok = layout_probe(executor, ROUND_TANDEM, stopping->round_s, allowance_s, err);
    drop_failed_sides(task);
    return ok;
}

bool benchmark_task_run(struct benchmark_task *task, double allowance_s, struct error *err)
{
    struct stopping_rule *stopping = &task->stopping;
    if (!task->begun)
        *stopping =
            (struct stopping_rule){.rules = &task->rules,
                                   .base = task->side_count > 1 ? task->sides[0].record : NULL,
                                   .fixed_runs = (size_t)task->config->runs,
                                   .budget_s = task->config->budget_s};
    struct executor executor = {task->sides,
                                task->side_count,
                                task->options,
                                task->random,
                                forecast_s,
                                stopping,
                                .survives_collisions = task->config->mode == MODE_AUTO,
                                .layouts = &task->layouts};
    double deadline_s = clock_now_s() + allowance_s;
    stopping->limit_s = stopping->spent_s + allowance_s;
    bool first = !task->begun;
    bool ok = executor_open(&executor, first, err);
    task->begun = true;
    task->setup_s = executor.setup_s;
    executor.origin_s -= stopping->spent_s;
    stopping->limit_s = deadline_s - executor.origin_s;
    ok = ok && warm_up(task, &executor, err) &&
         (!first || sameness_check(executor.runners, task->side_count, err));
    if (ok)
        open_layouts(task, &executor, first);
    ok = ok && (!first || check_loops(task, &executor, err)) && run_rounds(task, &executor, err) &&
         probe_layouts(task, &executor, err);
    executor_close(&executor);
    return ok;
}

bool benchmark_task_wants_more(const struct benchmark_task *task, double allowance_s)
{
    const struct stopping_rule *stopping = &task->stopping;
    double entry_s = stopping->round_s * (task->config->warmup + 1);
    return stopping->head_count && !is_throttled(task) && stopping->heads[0]->stop == STOP_BUDGET &&
           entry_s < fmin(allowance_s - task->setup_s, stopping->budget_s - stopping->spent_s) &&
           stopping->rounds[ROUND_SOLO] + stopping->rounds[ROUND_TANDEM] <
               stopping_rule_most_rounds(stopping);
}

#include "harness/measure/executor.h"

#include <math.h>
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/host.h"
#include "harness/measure/isolation_check.h"
#include "harness/measure/iteration_meter.h"
#include "harness/measure/service_load.h"

_Static_assert((int)MOST_SIDES <= (int)MOST_CHILDREN, "a round may release every side at once");
enum { MOST_PADDING = 4096, MOST_TRIES = 4 };
static const double TICK_S = 0.25;

#define STRATEGY(constant, name, strategy) &(strategy),
static const struct round_strategy *const strategies[] = {ROUND_TABLE(STRATEGY)};

static bool is_live(const struct executor *executor, size_t side)
{
    return executor->sides[side].record->status == BENCHMARK_OK;
}

bool executor_has_work(const struct executor *executor)
{
    for (size_t side = executor->side_count > 1; side < executor->side_count; side++)
        if (is_live(executor, side))
            return true;
    return false;
}

double executor_spent_s(const struct executor *executor)
{
    return clock_now_s() - executor->origin_s;
}

static void show_progress(void *context)
{
    struct executor *executor = context;
    double spent_s = executor_spent_s(executor);
    double whole_s = executor->forecast_s(executor);
    struct progress progress = {executor->sides[0].config->name,
                                isnan(whole_s) ? 0 : fmin(spent_s / whole_s, 1),
                                spent_s > whole_s ? 0 : whole_s - spent_s,
                                executor->rounds[ROUND_SOLO] + executor->rounds[ROUND_TANDEM]};
    executor->held.observer.progress(&executor->held.observer, &progress);
}

/* Random, and then the reverse, so that of any two sides neither gains by going first. */
static const size_t *choose_order(struct executor *executor, enum round_mode mode)
{
    size_t *order = executor->order[mode];
    size_t before[MOST_SIDES];
    memcpy(before, order, sizeof before);
    for (size_t i = 0; i < executor->side_count; i++) {
        if (executor->rounds[mode] % 2) {
            order[i] = before[executor->side_count - 1 - i];
            continue;
        }
        size_t place = (size_t)random_below(executor->random, i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    return order;
}

static void record_failures(struct executor *executor, bool at_once)
{
    FOR_EACH (runner, executor->runners, executor->side_count) {
        AUTO_FREE char *why = runner->failure.message;
        runner->failure.message = NULL;
        if (why && at_once && executor->survives_collisions) {
            alloc_replace(&executor->collision, alloc_substring(why, strcspn(why, "\n")));
            continue;
        }
        if (why && at_once)
            alloc_replace(&why, alloc_format("%s\n  Two copies were running at once; if they "
                                             "collide, use --mode interleaved.",
                                             why));
        /* Any side may be the victim of a collision, so the base's failure is no excuse. */
        bool fails_all = at_once && runner == executor->runners;
        FOR_EACH (failed, runner, !why ? 0 : fails_all ? executor->side_count : 1)
            if (failed->config && !failed->record->failure)
                benchmark_fail(failed->record, runner->failure.status, why);
    }
}

static bool run_round(struct executor *executor, const struct round_strategy *strategy,
                      enum round_mode mode, bool metered, struct error *err)
{
    struct runner *live[MOST_SIDES];
    struct round round = {live, 0, metered, executor->cpu,
                          &(struct progress_timer){TICK_S, show_progress, executor}};
    const size_t *order = choose_order(executor, mode);
    FOR_EACH (side, order, executor->side_count)
        if (is_live(executor, *side))
            live[round.count++] = &executor->runners[*side];
    size_t padding = (size_t)random_below(executor->random, MOST_PADDING);
    FOR_EACH (runner, live, round.count)
        if (metered && round.count > 1 && !executor->options.sampling &&
            !benchmark_only_counts((*runner)->config))
            runner_pad(*runner, padding);
    alloc_replace(&executor->collision, NULL);
    show_progress(executor);
    if (!strategy->run(&round, err))
        return false;
    executor->rounds[mode] += metered;
    if (!layout_rounds_review_failures(executor->layouts, round.timer, err))
        return false;
    layout_rounds_correct_sizes(executor->layouts);
    record_failures(executor, strategy->at_once);
    return true;
}

bool executor_place_layout(struct executor *executor, size_t layout, bool base_alone,
                           struct error *err)
{
    FOR_EACH (runner, executor->runners, executor->side_count)
        service_stop(runner);
    return layout_rounds_place(executor->layouts, layout, base_alone, err) &&
           services_renew(&executor->services, err);
}

bool executor_enter_block(struct executor *executor, size_t block, bool anew, struct error *err)
{
    const struct benchmark_config *config = executor->sides[0].config;
    size_t layout;
    if (!layout_rounds_make(executor->layouts, block, &layout, err))
        return false;
    double began_s = clock_now_s();
    if (layout != executor->layouts->placed ? !executor_place_layout(executor, layout, false, err)
                                            : anew && !services_renew(&executor->services, err))
        return false;
    double cost_s = config->layouts == LAYOUTS_AUTO ? layout_rounds_link_s(executor->layouts) : 0;
    if (config->service.command.text && executor->services.together)
        executor->restart_s = fmax(executor->restart_s, clock_now_s() - began_s);
    executor->block_s = fmax(executor->block_s, cost_s + executor->restart_s);
    return true;
}

static bool set_baselines(struct executor *executor, bool baseline)
{
    bool any = false;
    FOR_EACH (runner, executor->runners, executor->side_count)
        any |= iteration_meter_set_baseline(runner, baseline);
    return any;
}

bool executor_round(struct executor *executor, enum round_mode mode, struct error *err)
{
    bool sliced = mode == ROUND_TANDEM && executor->options.sliced;
    const struct round_strategy *strategy = sliced ? &sliced_round : strategies[mode];
    if (set_baselines(executor, true)) {
        size_t rounds = executor->rounds[mode];
        size_t order[MOST_SIDES];
        memcpy(order, executor->order[mode], sizeof order);
        bool ran = run_round(executor, strategy, mode, true, err);
        executor->rounds[mode] = rounds;
        memcpy(executor->order[mode], order, sizeof order);
        set_baselines(executor, false);
        if (!ran || executor->collision || !executor_has_work(executor))
            return ran;
    }
    return run_round(executor, strategy, mode, true, err);
}

bool executor_warm_up(struct executor *executor, bool trace, struct error *err)
{
    /* The last is traced: the first may fill caches that later runs only read. */
    int left = executor->sides[0].config->warmup - executor->warmups_done;
    for (; left > 0 && executor_has_work(executor); left--)
        if (!run_round(executor, trace && left == 1 ? &traced_round : &solo_round, ROUND_SOLO,
                       false, err))
            return false;
    return true;
}

static bool open_runners(struct executor *executor, struct error *err)
{
    double began_s = clock_now_s();
    for (size_t i = 0; i < executor->side_count; i++)
        if (is_live(executor, i) &&
            !runner_open(&executor->runners[i], &executor->sides[i], &executor->options, err))
            return false;
    record_failures(executor, false);
    executor->origin_s = clock_now_s();
    executor->setup_s = executor->origin_s - began_s;
    return true;
}

static void forget_try(struct executor *executor)
{
    FOR_EACH (runner, executor->runners, executor->side_count) {
        struct benchmark *record = runner->record;
        runner_close(runner);
        if (!record)
            continue;
        record->status = BENCHMARK_OK;
        alloc_replace(&record->failure, NULL);
        caveats_remove(&record->caveats, CAVEAT_CLEANUP_FAILED);
    }
    held_output_release(&executor->held);
}

static bool open_isolated_runners(struct executor *executor, struct error *err)
{
    executor->warmups_done = executor->sides[0].config->warmup > 0;
    bool again = executor->options.traces_setup = true;
    for (int tries = 1; again; tries++) {
        forget_try(executor);
        again = tries < MOST_TRIES;
        if (!open_runners(executor, err) ||
            (executor->warmups_done &&
             !run_round(executor, &traced_round, ROUND_SOLO, false, err)) ||
            !isolation_check(executor->runners, executor->side_count, &again,
                             &executor->options.traces_setup, err))
            return false;
    }
    return true;
}

bool executor_open(struct executor *executor, bool isolate, struct error *err)
{
    const struct measure_context *context = executor->options.context;
    const struct benchmark_side *last = &executor->sides[executor->side_count - 1];
    held_output_init(&executor->held, context->observer);
    executor->options.observer = &executor->held.observer;
    executor->services = (struct services){executor->runners, .count = executor->side_count};
    executor->options.services = &executor->services;
    executor->options.compared = executor->side_count > 1;
    executor->cpu = last->config->cpu != CPU_ANY || executor->side_count == 1
                        ? last->config->cpu
                        : host_pick_cpu(context->system_root, random_next(executor->random));
    bool ok = isolate && last->build->redirects ? open_isolated_runners(executor, err)
                                                : open_runners(executor, err);
    held_output_show(&executor->held);
    return ok;
}

void executor_close(struct executor *executor)
{
    if (executor->held.next)
        executor->held.next->progress(executor->held.next, NULL);
    if (executor->layouts)
        layout_rounds_close(executor->layouts);
    FOR_EACH (runner, executor->runners, executor->side_count)
        runner_close(runner);
    alloc_replace(&executor->collision, NULL);
}

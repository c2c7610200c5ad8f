#include "harness/profile/profiling.h"

#include <math.h>

#include "adapters/os/clock.h"
#include "adapters/os/signals.h"

static double forecast_s(const struct executor *executor)
{
    const struct profiling *profiling = executor->caller;
    double rounds = profiling->rounds ? (double)profiling->rounds : NAN;
    return fmax(profiling->budget_s > 0 ? profiling->budget_s : NAN,
                executor_spent_s(executor) * (double)profiling->wanted_rounds / rounds);
}

const char *profiling_failure(const struct profiling *profiling)
{
    FOR_EACH (record, profiling->records, profiling->side_count)
        if (record->failure)
            return record->failure;
    return NULL;
}

bool profiling_begin(struct profiling *profiling, struct error *err)
{
    const struct measure_context *context = profiling->options.context;
    struct executor *executor = &profiling->executor;
    for (size_t i = 0; i < profiling->side_count; i++)
        profiling->sides[i].record = &profiling->records[i];
    profiling->random = (struct random){context->seed};
    *executor = (struct executor){
        profiling->sides,
        profiling->side_count,
        profiling->options,
        &profiling->random,
        forecast_s,
        .caller = profiling,
        .layouts = &profiling->layouts,
    };
    bool ok = machine_turn_take(&profiling->turn, LOCK_TO_MEASURE, context->observer, err) &&
              executor_open(executor, false, err) && executor_warm_up(executor, false, err);
    if (ok)
        layout_rounds_open(&profiling->layouts, executor->runners, profiling->side_count);
    executor->origin_s = clock_now_s();
    return ok;
}

bool profiling_round(struct profiling *profiling, struct error *err)
{
    bool ok = executor_enter_block(&profiling->executor, profiling->rounds, false, err) &&
              (profiling->sides->config->is_size ||
               executor_round(&profiling->executor, profiling->mode, err));
    /* A run that went wrong may have left nothing, and then that is not the news. */
    bool whole = ok && !profiling_failure(profiling);
    for (size_t i = 0; i < profiling->side_count && (ok || signals_received()); i++) {
        struct error ignored;
        if (!runner_take_profile(&profiling->executor.runners[i], &profiling->profiles[i],
                                 whole ? err : &ignored) &&
            whole)
            return false;
    }
    profiling->rounds++;
    return ok;
}

void profiling_end(struct profiling *profiling)
{
    executor_close(&profiling->executor);
    for (size_t i = 0; i < profiling->side_count; i++) {
        const struct caveats *caveats = &profiling->records[i].caveats;
        FOR_EACH (caveat, caveats->items, caveats->count)
            if (!string_equal(caveat->kind, CAVEAT_MEMORY_FLOOR))
                caveats_add(&profiling->profiles[i].caveats, caveat->kind, "%s", caveat->message);
    }
    machine_turn_release(&profiling->turn);
}

void profiling_release(struct profiling *profiling)
{
    profiling_end(profiling);
    for (size_t i = 0; i < profiling->side_count; i++) {
        profile_release(&profiling->profiles[i]);
        benchmark_release(&profiling->records[i]);
    }
    *profiling = (struct profiling){0};
}

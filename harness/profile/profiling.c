#include "harness/profile/profiling.h"

#include <math.h>

#include "adapters/os/clock.h"
#include "adapters/os/host.h"
#include "adapters/os/signals.h"

static const double TICK_S = 0.25;

double profiling_spent_s(const struct profiling *profiling)
{
    return clock_now_s() - profiling->began_s;
}

static void show_progress(void *context)
{
    const struct profiling *profiling = context;
    double spent_s = profiling_spent_s(profiling);
    double whole_s = profiling->budget_s > 0 ? profiling->budget_s : NAN;
    if (profiling->rounds)
        whole_s =
            fmax(whole_s, spent_s * (double)profiling->wanted_rounds / (double)profiling->rounds);
    struct progress progress = {profiling->sides[0].config->name,
                                isnan(whole_s) ? 0 : fmin(spent_s / whole_s, 1),
                                spent_s > whole_s ? 0 : whole_s - spent_s, profiling->rounds};
    profiling->bench->observer->progress(profiling->bench->observer, &progress);
}

const char *profiling_failure(const struct profiling *profiling)
{
    FOR_EACH (side, profiling->sides, profiling->side_count)
        if (side->record.failure)
            return side->record.failure;
    return NULL;
}

static bool run_alone(struct profiling *profiling, struct lane *lane, bool metered,
                      struct error *err)
{
    AUTO(mishap) mishap = {0};
    struct ticker ticker = {TICK_S, show_progress, profiling};
    bool ran = lane_run(lane, &(struct run_setting){.metered = metered}, &ticker, &mishap, err);
    if (ran && mishap.message)
        benchmark_fail(lane->record, mishap.status, mishap.message);
    return ran;
}

bool profiling_begin(struct profiling *profiling, struct error *err)
{
    const struct bench *bench = profiling->bench;
    struct lane_options options = {.observer = bench->observer,
                                   .inherited = bench->inherited,
                                   .sampling = profiling->sampling,
                                   .hook_timeout_s = profiling->hook_timeout_s,
                                   .compared = profiling->side_count > 1,
                                   .shared_tmpdir = bench->shared_tmpdir,
                                   .show_output = bench->show_output};
    if (!turn_take(&profiling->turn, LOCK_TO_MEASURE, bench->observer, err))
        return false;
    profiling->began_s = clock_now_s();
    FOR_EACH (side, profiling->sides, profiling->side_count) {
        if (!lane_open(&side->lane, side->config, side->build, &side->record, &options, err))
            return false;
        for (int left = side->config->warmup; left > 0 && !profiling_failure(profiling); left--)
            if (!run_alone(profiling, &side->lane, false, err))
                return false;
    }
    int cpu = profiling->sides[0].config->cpu;
    profiling->tandem_cpu =
        cpu == CPU_ANY && profiling->tandem ? host_pick_cpu(bench->system_root, bench->seed) : cpu;
    profiling->began_s = clock_now_s();
    return true;
}

static bool run_in_tandem(struct profiling *profiling, size_t first, struct error *err)
{
    struct lane *order[] = {&profiling->sides[first].lane, &profiling->sides[1 - first].lane};
    struct ticker ticker = {TICK_S, show_progress, profiling};
    AUTO(mishap) mishap = {0};
    struct lane *unlucky;
    if (!lanes_run_tandem(order, profiling->tandem_cpu, &ticker, &unlucky, &mishap, err))
        return false;
    if (unlucky)
        benchmark_fail(unlucky->record, mishap.status, mishap.message);
    return true;
}

bool profiling_round(struct profiling *profiling, size_t first_side, struct error *err)
{
    show_progress(profiling);
    bool ok = !profiling->tandem || run_in_tandem(profiling, first_side, err);
    for (size_t turn = 0; !profiling->tandem && ok && turn < profiling->side_count; turn++)
        ok = run_alone(profiling,
                       &profiling->sides[(first_side + turn) % profiling->side_count].lane, true,
                       err);
    /* A run that went wrong may have left nothing, and then that is not the news. */
    bool whole = ok && !profiling_failure(profiling);
    FOR_EACH (side, profiling->sides, profiling->side_count) {
        struct error ignored;
        if (whole)
            ok = ok && lane_harvest(&side->lane, &side->profile, err);
        else if (ok || signals_received())
            lane_harvest(&side->lane, &side->profile, &ignored);
    }
    profiling->rounds++;
    return ok;
}

void profiling_end(struct profiling *profiling)
{
    FOR_EACH (side, profiling->sides, profiling->side_count) {
        if (side->lane.config) {
            profiling->bench->observer->progress(profiling->bench->observer, NULL);
            lane_close(&side->lane);
        }
        FOR_EACH (caveat, side->record.caveats.items, side->record.caveats.count)
            if (!string_equal(caveat->kind, CAVEAT_MEMORY_FLOOR))
                caveats_add(&side->profile.caveats, caveat->kind, "%s", caveat->message);
    }
    turn_release(&profiling->turn);
}

void profiling_release(struct profiling *profiling)
{
    profiling_end(profiling);
    FOR_EACH (side, profiling->sides, profiling->side_count) {
        profile_release(&side->profile);
        benchmark_release(&side->record);
    }
    *profiling = (struct profiling){0};
}

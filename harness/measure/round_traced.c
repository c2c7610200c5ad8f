#include "harness/measure/round_strategy.h"

/* A run that fails is made again untraced, and only that failure counts. */
static bool trace(struct runner *runner, const struct progress_timer *timer, struct error *err)
{
    struct write_guard *guard = runner_new_guard(runner, GUARDED_PREPARE);
    struct tracer *tracer = tracer_open(guard ? write_guard_rules(guard) : NULL);
    struct run_setting setting = {.filter = tracer_filter(tracer)};
    bool ran = runner_prepare(runner, &setting, err);
    if (guard)
        write_guard_begin_command(guard);
    ran = ran && (runner->failure.message || runners_run(&runner, 1, timer, err));
    tracer_finish(tracer, &runner->footprint);
    tracer_close(tracer);
    if (guard)
        write_guard_report(guard, runner->options.observer, &runner->writes);
    write_guard_free(guard);
    if (!ran || !setting.filter || !runner->failure.message || runner->writes.refused)
        return ran;
    ran = runner_run(runner, &(struct run_setting){0}, timer, err);
    if (!runner->failure.message)
        footprint_mark_blind(&runner->footprint, "it fails when it is traced");
    return ran;
}

static bool run(const struct round *round, struct error *err)
{
    FOR_EACH (runner, round->runners, round->count)
        if (!trace(*runner, round->timer, err))
            return false;
    return true;
}

const struct round_strategy traced_round = {run, false};

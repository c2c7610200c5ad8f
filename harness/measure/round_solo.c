#include "harness/measure/meters.h"
#include "harness/measure/round_strategy.h"

/* Some meters have failures of their own, which are no verdict on the code. */
static bool acquit_meter(struct runner *runner, const struct progress_timer *timer,
                         struct error *err)
{
    const char *advice = meter_kind_of(runner->config)->advice;
    if (!advice || runner->options.sampling)
        return true;
    AUTO_FREE char *failure = alloc_string(runner->failure.message);
    if (!runner_run(runner, &(struct run_setting){0}, timer, err))
        return false;
    return runner->failure.message ||
           error_set(err, "the %s meter failed on %s, which runs well without it; %s: %s",
                     meter_names[runner->config->meter], runner->config->name, advice, failure);
}

static bool run(const struct round *round, struct error *err)
{
    FOR_EACH (each, round->runners, round->count) {
        struct runner *runner = *each;
        struct run_setting setting = {.metered = round->metered};
        for (; setting.pass < (round->metered ? runner->pass_count : 1); setting.pass++) {
            if (!runner_run(runner, &setting, round->timer, err) ||
                (runner->failure.message && round->metered &&
                 !acquit_meter(runner, round->timer, err)))
                return false;
            if (runner->failure.message)
                break;
        }
    }
    return true;
}

const struct round_strategy solo_round = {run, false};

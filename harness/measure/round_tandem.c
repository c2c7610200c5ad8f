#include "adapters/os/preempter.h"
#include "harness/measure/round_strategy.h"

static bool run_together(const struct round *round, bool sliced, struct error *err)
{
    struct run_setting setting = {
        true, 0, ROUND_TANDEM, round->count, .cpu = round->cpu, .sliced = sliced};
    FOR_EACH (runner, round->runners, round->count) {
        if (!runner_prepare(*runner, &setting, err))
            return false;
        if ((*runner)->failure.message)
            return true;
    }
    /* The machine's speed changes even within one of the kernel's own turns. */
    AUTO(preempter) preempter = {0};
    if (!sliced && round->count > 1)
        preempter_start(&preempter, round->cpu);
    return runners_run(round->runners, round->count, round->timer, err);
}

static bool run_on_one_cpu(const struct round *round, struct error *err)
{
    return run_together(round, false, err);
}

static bool run_in_slices(const struct round *round, struct error *err)
{
    return run_together(round, true, err);
}

const struct round_strategy tandem_round = {run_on_one_cpu, true};
const struct round_strategy sliced_round = {run_in_slices, true};

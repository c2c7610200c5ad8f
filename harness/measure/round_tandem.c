#include "harness/measure/round_strategy.h"

static bool run(const struct round *round, struct error *err)
{
    struct run_setting setting = {true, 0, ROUND_TANDEM, round->count, .cpu = round->cpu};
    FOR_EACH (runner, round->runners, round->count) {
        if (!runner_prepare(*runner, &setting, err))
            return false;
        if ((*runner)->failure.message)
            return true;
    }
    return runners_run(round->runners, round->count, round->timer, err);
}

const struct round_strategy tandem_round = {run, true};

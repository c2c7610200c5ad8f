#include "harness/measure/thermal.h"

#include <math.h>

#include "adapters/os/clock.h"

/* A round starts only this far below the limit, as it will add heat of its own. */
static const double HEADROOM_CELSIUS = 5;
static const double COOLING_STEP_S = 0.5;

void climate_init(struct climate *climate, const char *system_root, const struct config *config,
                  const struct string_list *env, struct observer *observer)
{
    *climate = (struct climate){.observer = observer, .usual_ceiling_mhz = NAN};
    board_init(&climate->board, system_root, env);
    int celsius = config->max_temperature;
    climate->watched = celsius != TEMPERATURE_OFF && (celsius || climate->board.is_pi);
    climate->most_celsius = celsius ? celsius : PI_THROTTLING_CELSIUS;
    if (!climate->watched)
        return;
    struct board_state state = board_read(&climate->board);
    if (climate->board.vcgencmd_problem)
        observer_note(observer, NOTE_WARNING, "%s, so throttling %s; see `benchreg doctor`",
                      climate->board.vcgencmd_problem,
                      state.limits_known ? "is read from the kernel, which can miss it"
                                         : "may go unseen");
    if (isnan(state.celsius))
        observer_note(observer, NOTE_WARNING, "no temperature can be read here");
}

static bool is_hot(const struct climate *climate, const struct board_state *state)
{
    return state->celsius > climate->most_celsius - HEADROOM_CELSIUS ||
           state->limits & BOARD_SOFT_HEAT_LIMIT;
}

bool climate_await(struct climate *climate, double *patience_s, struct error *err)
{
    for (bool said = false; climate->watched; said = true) {
        climate->before = board_read(&climate->board);
        if (!is_hot(climate, &climate->before) || *patience_s <= 0)
            break;
        if (!said)
            observer_note(climate->observer, NOTE_STEP,
                          "waiting up to %.0f s for the board to cool", ceil(*patience_s));
        double began_s = clock_now_s();
        if (!clock_sleep(fmin(COOLING_STEP_S, *patience_s)))
            return error_set(err, "interrupted while waiting for the board to cool");
        *patience_s -= clock_now_s() - began_s;
    }
    return true;
}

char *climate_taint(struct climate *climate)
{
    if (!climate->watched)
        return NULL;
    const struct board_state *before = &climate->before;
    struct board_state after = board_read(&climate->board);
    AUTO(text) causes = {0};
    /* A sticky bit that was set already says nothing of this round. */
    board_describe_limits(before->limits | after.limits |
                              (after.limits_since_boot & ~before->limits_since_boot),
                          &causes);
    if (fmax(before->celsius, after.celsius) >= climate->most_celsius)
        text_append_item(&causes, ", ", "too hot");
    climate->usual_ceiling_mhz = fmax(climate->usual_ceiling_mhz, before->ceiling_mhz);
    if (fmin(before->ceiling_mhz, after.ceiling_mhz) < climate->usual_ceiling_mhz)
        text_append_item(&causes, ", ", "the kernel lowered the clock");
    bool tainted = causes.length > 0;
    board_describe_state(&after, &causes);
    if (tainted)
        return text_take(&causes);
    if (causes.length)
        observer_note(climate->observer, NOTE_DETAIL, "the board is at %s", causes.data);
    return NULL;
}

void climate_release(struct climate *climate)
{
    board_release(&climate->board);
}

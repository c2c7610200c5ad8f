#include "harness/measure/thermal.h"

#include <math.h>

#include "adapters/os/clock.h"

/* A round starts only this far below the limit, as it will add heat of its own. */
static const double HEADROOM_CELSIUS = 5;
static const double COOLING_STEP_S = 0.5;

void thermal_init(struct thermal *thermal, const char *system_root, const struct config *config,
                  const struct string_list *env, struct observer *observer)
{
    *thermal = (struct thermal){.observer = observer, .usual_ceiling_mhz = NAN};
    board_init(&thermal->board, system_root, env);
    int celsius = config->max_temperature;
    thermal->watched = celsius != TEMPERATURE_OFF && (celsius || thermal->board.is_pi);
    thermal->most_celsius = celsius ? celsius : PI_THROTTLING_CELSIUS;
    if (!thermal->watched)
        return;
    struct board_state state = board_read(&thermal->board);
    if (thermal->board.vcgencmd_problem)
        observer_note(observer, NOTE_WARNING, "%s, so throttling %s; see `benchreg doctor`",
                      thermal->board.vcgencmd_problem,
                      state.limits_known ? "is read from the kernel, which can miss it"
                                         : "may go unseen");
    if (isnan(state.celsius))
        observer_note(observer, NOTE_WARNING, "no temperature can be read here");
}

static bool is_hot(const struct thermal *thermal, const struct board_state *state)
{
    return state->celsius > thermal->most_celsius - HEADROOM_CELSIUS ||
           state->limits & BOARD_SOFT_HEAT_LIMIT;
}

bool thermal_await(struct thermal *thermal, double *max_wait_s, struct error *err)
{
    for (bool said = false; thermal->watched; said = true) {
        thermal->before = board_read(&thermal->board);
        if (!is_hot(thermal, &thermal->before) || *max_wait_s <= 0)
            break;
        if (!said)
            observer_note(thermal->observer, NOTE_STEP,
                          "waiting up to %.0f s for the board to cool", ceil(*max_wait_s));
        double began_s = clock_now_s();
        if (!clock_sleep(fmin(COOLING_STEP_S, *max_wait_s)))
            return error_set(err, "interrupted while waiting for the board to cool");
        *max_wait_s -= clock_now_s() - began_s;
    }
    return true;
}

char *thermal_throttling(struct thermal *thermal)
{
    if (!thermal->watched)
        return NULL;
    const struct board_state *before = &thermal->before;
    struct board_state after = board_read(&thermal->board);
    AUTO(text) causes = {0};
    /* A sticky bit that was set already says nothing of this round. */
    board_describe_limits(before->limits | after.limits |
                              (after.limits_since_boot & ~before->limits_since_boot),
                          &causes);
    if (fmax(before->celsius, after.celsius) >= thermal->most_celsius)
        text_append_item(&causes, ", ", "too hot");
    thermal->usual_ceiling_mhz = fmax(thermal->usual_ceiling_mhz, before->ceiling_mhz);
    if (fmin(before->ceiling_mhz, after.ceiling_mhz) < thermal->usual_ceiling_mhz)
        text_append_item(&causes, ", ", "the kernel lowered the clock");
    bool tainted = causes.length > 0;
    board_describe_state(&after, &causes);
    if (tainted)
        return text_take(&causes);
    if (causes.length)
        observer_note(thermal->observer, NOTE_DETAIL, "the board is at %s", causes.data);
    return NULL;
}

void thermal_release(struct thermal *thermal)
{
    board_release(&thermal->board);
}

#include "adapters/store/long_write.h"

#include "adapters/os/clock.h"
#include "adapters/store/database.h"

/* Longer than a waiting writer sleeps between its attempts. */
static const double PAUSE_S = 0.1;
static const double BATCH_SHARE = 0.125;

struct long_write_state {
    struct long_write *write;
    bool rehearsed;
    bool overran;
    double end_s;
};

static bool begin(struct store *store, struct long_write_state *state, struct error *err)
{
    bool ok = store_begin(store, err);
    state->end_s =
        clock_now_s() + state->write->longest_s * (state->write->partly_done ? BATCH_SHARE : 1);
    return ok;
}

bool store_make_way(struct store *store, struct error *err)
{
    struct long_write_state *state = store->long_write;
    if (!state || clock_now_s() < state->end_s)
        return true;
    if (!state->rehearsed) {
        state->overran = true;
        return error_set(err, "it takes too long for one transaction");
    }
    bool stored = store_end(store, true, err);
    state->write->partly_done |= stored;
    clock_sleep(PAUSE_S);
    return begin(store, state, err) && stored;
}

static bool attempt(struct store *store, struct long_write_state *state, struct error *err)
{
    store->long_write = state;
    bool ok = begin(store, state, err) && state->write->work(state->write->context, false, err);
    store->long_write = NULL;
    ok = store_end(store, ok, err);
    state->write->partly_done &= !ok;
    return ok;
}

bool store_write_long(struct store *store, struct long_write *write, struct error *err)
{
    struct long_write_state state = {.write = write};
    if (!write->rehearses_first) {
        bool done = attempt(store, &state, err);
        if (!state.overran)
            return done;
    }
    state.rehearsed = true;
    return write->work(write->context, true, err) && attempt(store, &state, err);
}

/* Whom the wait sampler blames, in histories that a loaded machine would have left. */
#include "adapters/sampler/wait_history.h"

#include "core/base/alloc.h"
#include "tests/unit/support/unit.h"

enum { TICKS = 100, BEAT_TICKS = 3, BEATS = TICKS / BEAT_TICKS };

/* The command waits for a lock that is held outside, and exits as soon as it has it. The exit may
 * be seen as a wait too. */
static size_t ticks_blamed_on_the_lock(size_t unread_beats, size_t heart_gone, size_t idle_last)
{
    struct wait own[] = {{0, TICKS - 2, 1, ENDED_BY_PEER, .is_lock = true, .stack = 1},
                         {TICKS - 1, TICKS - 1, 1, .ending = ENDED_BY_TREE}};
    struct wait idle = {0, idle_last, 1, ENDED_BY_TREE, WAITS_FOR_THREAD, .stack = 3};
    struct wait beats[BEATS];
    for (size_t i = 0; i < BEATS; i++)
        beats[i] = (struct wait){i * BEAT_TICKS,
                                 i * BEAT_TICKS + BEAT_TICKS - 1,
                                 1,
                                 ENDED_BY_ITSELF,
                                 .timed = true,
                                 .is_sleep = true,
                                 .stack = 2};
    for (size_t i = 0; i < 3; i++)
        beats[BEATS - 1 - i].stack = unread_beats >> i & 1 ? 0 : 2;
    struct watched_thread threads[] = {{7, 7, 1, 0, TICKS, own, heart_gone < TICKS ? 2 : 1},
                                       {7, 8, 1, 0, heart_gone, beats, BEATS},
                                       {7, 9, 1, 0, TICKS, &idle, 1}};
    double tick_s[TICKS];
    FOR_EACH (tick, tick_s, TICKS)
        *tick = 1;
    wait_history_blame(&(struct wait_history){tick_s, TICKS, threads, COUNT_OF(threads)});
    return own->blamed_ticks;
}

static void a_heartbeat_is_no_waker_though_its_last_stacks_went_unread(void **state)
{
    (void)state;
    for (size_t unread_beats = 0; unread_beats < 8; unread_beats++)
        for (size_t heart_gone = TICKS - 1; heart_gone <= TICKS; heart_gone++)
            assert_int_equal(ticks_blamed_on_the_lock(unread_beats, heart_gone, TICKS - 1),
                             TICKS - 1);
}

static void an_idle_thread_is_no_waker_though_the_exit_shows_in_it_first(void **state)
{
    (void)state;
    for (size_t idle_last = TICKS - 3; idle_last < TICKS; idle_last++)
        assert_int_equal(ticks_blamed_on_the_lock(0, TICKS, idle_last), TICKS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heartbeat_is_no_waker_though_its_last_stacks_went_unread),
        cmocka_unit_test(an_idle_thread_is_no_waker_though_the_exit_shows_in_it_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

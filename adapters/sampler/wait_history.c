/* At each tick, the command's own thread runs, or waits for the outside, or waits for another
 * thread, of which the same holds. The end of that chain is blamed. An ordinary user is not told
 * who wakes whom, so that is inferred from what the others did as a wait ended. */
#include "adapters/sampler/wait_history.h"

#include <sys/param.h>

#include "core/base/alloc.h"

enum { LONGEST_CHAIN = 32, MANY_WAKES = 16 };

/* How likely a thread is to have woken another, from least to most. */
enum claim {
    CLAIM_NONE,
    CLAIM_ROUTINE, /* it wakes all the time, and went on as before */
    CLAIM_RUNNING,
    CLAIM_POLLED,
    CLAIM_PEER,
    CLAIM_FINISHED, /* it ran until then */
    CLAIM_TIMER,
};

/* How many of its waits began before that tick. */
static size_t waits_before(const struct watched_thread *thread, size_t tick)
{
    return PARTITION_POINT(i, thread->wait_count, thread->waits[i].first < tick);
}

static struct wait *latest_wait(const struct watched_thread *thread, size_t tick)
{
    size_t count = waits_before(thread, tick + 1);
    return count ? &thread->waits[count - 1] : NULL;
}

static struct wait *wait_at(const struct watched_thread *thread, size_t tick)
{
    struct wait *wait = latest_wait(thread, tick);
    return wait && wait->last >= tick ? wait : NULL;
}

static bool is_leader(const struct watched_thread *thread)
{
    return thread->id == thread->process;
}

/* A thread's process, or a process's parent. Ids come round again, so the latest counts. */
static struct watched_thread *creator_of(const struct wait_history *history,
                                         struct watched_thread *thread)
{
    pid_t id = is_leader(thread) ? thread->parent : thread->process;
    while (thread > history->threads)
        if ((--thread)->id == id)
            return thread;
    return NULL;
}

static bool same_stack(const struct watched_thread *thread, size_t a, size_t b)
{
    return a < thread->wait_count && b < thread->wait_count && thread->waits[a].stack &&
           thread->waits[a].stack == thread->waits[b].stack;
}

/* A stack can go unread, as when its wait ends first. These skip such waits, or give SIZE_MAX. */
static size_t known_before(const struct watched_thread *thread, size_t end)
{
    while (end-- > 0 && !thread->waits[end].stack)
        continue;
    return end;
}

static size_t known_from(const struct watched_thread *thread, size_t first)
{
    while (first < thread->wait_count && !thread->waits[first].stack)
        first++;
    return first < thread->wait_count ? first : SIZE_MAX;
}

/* Like a heartbeat: it wakes far more often than `woken` ended, and waits again where it did. */
static bool is_routine(const struct wait_history *history, struct watched_thread *thread,
                       size_t tick, const struct wait *woken)
{
    size_t next = waits_before(thread, tick);
    if (!next || (2 * (tick - thread->waits[next - 1].first) >= woken->last + 1 - woken->first &&
                  next < waits_before(thread, woken->first) + MANY_WAKES))
        return false;
    size_t before = known_before(thread, next);
    if (before == SIZE_MAX || known_from(thread, next) != SIZE_MAX)
        return same_stack(thread, before, known_from(thread, next));
    /* Or its process ended. A leader that was not waiting for its threads may linger in exiting. */
    const struct watched_thread *leader = is_leader(thread) ? NULL : creator_of(history, thread);
    bool ended = leader && (leader->gone <= thread->gone ||
                            (woken->ending >= ENDED_BY_POLLED && thread->gone != STILL_ALIVE &&
                             known_from(leader, waits_before(leader, thread->gone)) == SIZE_MAX));
    return (next < thread->wait_count || ended) &&
           same_stack(thread, known_before(thread, before), before);
}

static bool stops_by(const struct watched_thread *thread, size_t from, size_t until)
{
    return thread->gone <= until || waits_before(thread, until + 1) > waits_before(thread, from);
}

/* For what `other` did between the tick before and this one. */
static enum claim claim_of(const struct wait_history *history, const struct watched_thread *thread,
                           const struct wait *woken, struct watched_thread *other, size_t tick)
{
    if (other == thread || other->born >= tick || other->gone < tick ||
        (woken->target == WAITS_FOR_THREAD && other->process != thread->process))
        return CLAIM_NONE;
    const struct wait *own = wait_at(other, tick - 1);
    if (own && (own->last >= tick || own->ending < ENDED_BY_POLLED))
        return CLAIM_NONE;
    /* Likewise if it is only seen to wake first, being read later in its tick. */
    const struct wait *just_before = own || tick < 2 ? NULL : wait_at(other, tick - 2);
    if (just_before && just_before->ending < ENDED_BY_POLLED && woken->ending >= ENDED_BY_POLLED)
        return CLAIM_NONE;
    if (is_routine(history, other, tick, woken))
        return woken->ending <= ENDED_BY_ANYONE ? CLAIM_ROUTINE : CLAIM_NONE;
    if (!own)
        return stops_by(other, tick, tick + 1) ? CLAIM_FINISHED : CLAIM_RUNNING;
    if (own->ending == ENDED_BY_ITSELF)
        return CLAIM_TIMER;
    bool is_further_out = own->ending == woken->ending
                              ? other > thread && other->process != thread->process
                              : own->ending > woken->ending;
    return !is_further_out ? CLAIM_NONE : own->ending == ENDED_BY_PEER ? CLAIM_PEER : CLAIM_POLLED;
}

/* Of equal claims, the longest wait is least likely to have ended just then by chance. */
static struct watched_thread *likeliest_waker(const struct wait_history *history,
                                              const struct watched_thread *thread,
                                              const struct wait *woken)
{
    struct watched_thread *best = NULL;
    enum claim best_claim = CLAIM_NONE;
    size_t best_first = 0;
    /* Threads are not all read at one instant, so a cause may show a tick early or late. */
    const size_t ticks[] = {woken->last + 1, woken->last, woken->last + 2};
    for (size_t i = 0; i < COUNT_OF(ticks) && best_claim <= CLAIM_ROUTINE; i++)
        FOR_EACH (other, history->threads, history->thread_count) {
            enum claim claim = claim_of(history, thread, woken, other, ticks[i]);
            if (!claim || claim < best_claim || (i == 2 && !wait_at(other, ticks[i] - 1)))
                continue;
            const struct wait *own = latest_wait(other, ticks[i] - 1);
            size_t first = own ? own->first : other->born;
            if (claim > best_claim || first < best_first) {
                best = other;
                best_claim = claim;
                best_first = first;
            }
        }
    return best;
}

/* The last to end during the wait, of its children and, if asked, its fellow threads. */
static struct watched_thread *last_to_end(const struct wait_history *history,
                                          const struct watched_thread *thread,
                                          const struct wait *wait, bool threads_too)
{
    struct watched_thread *last = NULL;
    FOR_EACH (other, history->threads, history->thread_count) {
        bool counts = other->process == thread->process
                          ? threads_too && other->gone < thread->gone
                          : is_leader(other) && other->parent == thread->process;
        if (counts && other->gone >= wait->first && other->gone <= wait->last + 2 &&
            other->born <= wait->last && (!last || other->gone > last->gone))
            last = other;
    }
    return last;
}

static bool any_born(const struct wait_history *history, size_t after, size_t until)
{
    size_t next = PARTITION_POINT(i, history->thread_count, history->threads[i].born <= after);
    return next < history->thread_count && history->threads[next].born <= until;
}

/* Sleeping again and again in one place, until a child or a thread has ended, is polling. */
static void find_polling(const struct wait_history *history, struct watched_thread *thread)
{
    struct watched_thread *polled = NULL;
    for (size_t i = thread->wait_count; i-- > 0;) {
        struct wait *wait = &thread->waits[i];
        if (!wait->timed || !same_stack(thread, i, i + 1) ||
            any_born(history, wait->last, wait[1].first))
            polled = wait->timed && same_stack(thread, i - 1, i)
                         ? last_to_end(history, thread, wait, true)
                         : NULL;
        if (polled && polled->born <= wait->last) {
            wait->traced = true;
            wait->waker = polled;
        }
    }
}

static struct watched_thread *waker_of(const struct wait_history *history,
                                       const struct watched_thread *thread, struct wait *wait)
{
    if (!wait->traced && wait->ending != ENDED_BY_ITSELF && !wait->is_sleep)
        wait->waker = wait->target == WAITS_FOR_CHILD ? last_to_end(history, thread, wait, false)
                                                      : likeliest_waker(history, thread, wait);
    wait->traced = true;
    return wait->waker;
}

static void blame(const struct wait_history *history, struct wait *wait, size_t tick)
{
    wait->blamed_ticks++;
    wait->blamed_s +=
        tick == wait->first ? MIN(wait->first_s, history->tick_s[tick]) : history->tick_s[tick];
}

/* What the later ticks have shown of the threads that the command had to wait for. */
struct critical_path {
    struct watched_thread *last; /* the one that finished last, of those alive at this tick */
    size_t busy_from;            /* since when one ran without a pause: no other wait then counts */
};

static void note_runner(struct critical_path *path, struct watched_thread *thread, size_t tick,
                        const struct wait *awaiting)
{
    if (waits_before(thread, awaiting->last) > waits_before(thread, tick) ||
        !stops_by(thread, tick, awaiting->last + 2))
        return;
    const struct wait *earlier = latest_wait(thread, tick);
    path->busy_from = MIN(path->busy_from, earlier ? earlier->last + 1 : thread->born);
    if (!path->last || tick < path->last->born)
        path->last = thread;
}

static struct wait *follow(const struct wait_history *history, struct watched_thread *thread,
                           size_t tick, struct critical_path *path)
{
    struct wait *lock = NULL;
    const struct wait *previous = NULL;
    for (size_t hops = 0; hops < LONGEST_CHAIN && thread && tick < thread->gone; hops++) {
        struct wait *wait = wait_at(thread, tick);
        if (!wait) {
            if (previous)
                note_runner(path, thread, tick, previous);
            break;
        }
        struct watched_thread *waker = waker_of(history, thread, wait);
        if (wait->ending != ENDED_BY_TREE && (!waker || (wait->timed && tick >= waker->gone)))
            return hops && tick >= path->busy_from ? lock : wait;
        /* It is contention if the chain ends in a thread that runs. */
        lock = !lock && wait->is_lock ? wait : lock;
        previous = wait;
        while (waker && tick < waker->born)
            waker = creator_of(history, waker);
        thread = waker == thread ? NULL : waker;
    }
    return lock;
}

/* Threads are joined one by one, so the last to finish may be held up before anything waits for it.
 * One that keeps time may be joined last too. */
static struct wait *follow_last(const struct wait_history *history, struct watched_thread *last,
                                size_t tick)
{
    const struct wait *wait = last && wait_at(history->threads, tick) ? wait_at(last, tick) : NULL;
    if (!wait)
        return NULL;
    size_t at = (size_t)(wait - last->waits);
    if (wait->timed && (same_stack(last, at - 1, at) || same_stack(last, at, at + 1)))
        return NULL;
    return follow(history, last, tick, &(struct critical_path){.busy_from = SIZE_MAX});
}

void wait_history_blame(struct wait_history *history)
{
    FOR_EACH (thread, history->threads, history->thread_count)
        find_polling(history, thread);
    struct critical_path path = {.busy_from = SIZE_MAX};
    for (size_t tick = history->thread_count ? history->tick_count : 0; tick-- > 0;) {
        struct wait *culprit = follow(history, history->threads, tick, &path);
        culprit = culprit ? culprit : follow_last(history, path.last, tick);
        if (culprit)
            blame(history, culprit, tick);
    }
}

static bool only_keeps_time(const struct wait_history *history, const struct watched_thread *thread)
{
    for (size_t i = 1; i < thread->wait_count; i++)
        if (thread->waits[i].stack && !same_stack(thread, 0, i))
            return false;
    return history->tick_s[thread->born] <= 0; /* it is older than the load */
}

void wait_history_blame_server(struct wait_history *history)
{
    FOR_EACH (thread, history->threads, history->thread_count) {
        size_t count = only_keeps_time(history, thread) ? 0 : thread->wait_count;
        FOR_EACH (wait, thread->waits, count)
            for (size_t tick = wait->first; tick <= wait->last; tick++)
                if (wait->is_sleep || wait->is_lock)
                    blame(history, wait, tick);
    }
}

void wait_history_release(struct wait_history *history)
{
    FOR_EACH (thread, history->threads, history->thread_count)
        free(thread->waits);
    FREE_EACH(history->tick_s, history->threads);
    *history = (struct wait_history){0};
}

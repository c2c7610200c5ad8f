#include "harness/watch/loop.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#include "adapters/os/clock.h"
#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/store/outbox.h"
#include "adapters/store/watch_state.h"

static const double POLL_S = 0.1;
/* `--status`, or what is left of a watcher that was killed, holds a lock for a moment at most. */
static const double GRACE_S = 1;

char *watch_file(const struct store *store, const char *id, const char *ending)
{
    const char *database = store_path(store);
    AUTO_FREE char *real = realpath(database, NULL);
    return alloc_format("%s.watch%s%s%s", real ? real : database, id ? "-" : "", id ? id : "",
                        ending);
}

/* It only reads, so that another user can ask. */
static bool is_locked(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
}

static bool complete_status(struct store *store, struct watcher *watcher, struct error *err)
{
    AUTO_FREE char *path = watch_file(store, watcher->id, ".lock");
    watcher->running = is_locked(path);
    watcher->disk_full =
        disk_is_full(store_path(store)); /* which leaves no room to note the error */
    AUTO(messages) messages = {0};
    if (!outbox_list(store, &messages, err))
        return false;
    FOR_EACH (message, messages.items, messages.count)
        watcher->unsent += string_equal(message->suite, watcher->suite);
    return watch_state_list_findings(store, watcher->suite, watcher->machine, &watcher->steps, err);
}

bool watch_status(struct store *store, struct watchers *watchers, struct error *err)
{
    bool ok = watch_state_list_watchers(store, watchers, err);
    FOR_EACH (watcher, watchers->items, watchers->count)
        ok = ok && complete_status(store, watcher, err);
    return ok;
}

/* Takes up the state that an earlier process left. */
static bool resume(struct watch *watch, struct error *err)
{
    AUTO(watchers) earlier = {0};
    bool ok = watch_state_list_watchers(watch->backfill.context->store, &earlier, err);
    FOR_EACH (watcher, earlier.items, earlier.count) {
        if (!string_equal(watcher->id, watch->state.id))
            continue;
        watcher_release(&watch->state);
        watch->state = *watcher;
        *watcher = (struct watcher){0};
    }
    return ok && watch_state_save_watcher(watch->backfill.context->store, &watch->state, err);
}

/* Unless it `waits`, leaves *lock at -1 if another process keeps it. */
static bool take_lock(const struct measure_context *context, const char *id, bool waits,
                      const char *holder, int *lock, struct error *err)
{
    AUTO_FREE char *path = watch_file(context->store, id, ".lock");
    double began_s = clock_now_s();
    for (bool said = false; !signals_received(); clock_sleep(POLL_S)) {
        if (!file_try_lock(path, lock, err))
            return false;
        if (*lock >= 0)
            return true;
        if (said || clock_now_s() < began_s + GRACE_S)
            continue;
        observer_note(context->observer, NOTE_STEP, "%s; %s", holder,
                      waits ? "waiting" : "leaving the work to it");
        if (!waits)
            return true;
        said = true;
    }
    return false;
}

bool watch_loop(struct watch *watch, struct error *err)
{
    const struct measure_context *context = watch->backfill.context;
    AUTO_CLOSE int watcher_lock = -1;
    if (!take_lock(context, watch->state.id, !watch->once,
                   "another watch is following this branch with this database", &watcher_lock, err))
        return false;
    if (watcher_lock < 0)
        return true;
    if (!resume(watch, err))
        return false;
    observer_note(context->observer, NOTE_STEP, "watching %s", watch->upstream.label);
    for (bool more = true; (more || !watch->once) && !signals_received();) {
        AUTO_CLOSE int work_lock = -1;
        if (!take_lock(context, NULL, true, "another watch is at work on this database", &work_lock,
                       err))
            return false;
        more = watch_pass(watch);
        descriptor_close(&work_lock);
        if (watch->refused)
            break;
        /* Even a busy watcher pauses for long enough to let one that is waiting have its turn. */
        if (more || !watch->once)
            clock_sleep(more ? 2 * POLL_S : watch->interval_s);
    }
    return true;
}

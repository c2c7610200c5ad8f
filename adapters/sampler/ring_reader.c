#include "adapters/sampler/ring_reader.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "adapters/os/files.h"

/* Past this we stop copying, and the writer counts what it then has no room for. */
enum { BACKLOG_LIMIT_BYTES = 128 << 20 };

struct record {
    uint64_t time_ns;
    uint64_t serial;
    void *bytes;
    size_t size;
};

struct records {
    struct record *items;
    size_t count;
};

struct pump {
    struct pump_source source;
    int stop_fd;
    pthread_t gatherer;
    pthread_t digester;

    struct records recent; /* these three are the gatherer's own */
    uint64_t latest_ns;
    uint64_t serial;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    struct records backlog;
    size_t backlog_bytes;
    bool ended;
};

void *pump_add(struct pump *pump, uint64_t time_ns, size_t size)
{
    void *bytes = alloc_resize(NULL, size, 1);
    *ARRAY_PUSH(pump->recent.items, pump->recent.count) =
        (struct record){time_ns, pump->serial++, bytes, size};
    if (time_ns > pump->latest_ns)
        pump->latest_ns = time_ns;
    return bytes;
}

static int compare_records(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void hand_over(struct pump *pump, uint64_t until_ns)
{
    struct records *recent = &pump->recent;
    if (recent->count)
        qsort(recent->items, recent->count, sizeof *recent->items, compare_records);
    pthread_mutex_lock(&pump->lock);
    while (pump->backlog_bytes > BACKLOG_LIMIT_BYTES)
        pthread_cond_wait(&pump->changed, &pump->lock);
    size_t kept = 0;
    FOR_EACH (record, recent->items, recent->count) {
        if (record->time_ns > until_ns) {
            recent->items[kept++] = *record;
        } else {
            *ARRAY_PUSH(pump->backlog.items, pump->backlog.count) = *record;
            pump->backlog_bytes += record->size;
        }
    }
    recent->count = kept;
    if (pump->backlog.count)
        pthread_cond_broadcast(&pump->changed);
    pthread_mutex_unlock(&pump->lock);
}

static void *gather_until_stopped(void *argument)
{
    struct pump *pump = argument;
    const struct pump_source *source = &pump->source;
    size_t count = source->fd_count + 1;
    AUTO_FREE struct pollfd *watched = alloc_zeroed(count, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){i ? source->fds[i - 1] : pump->stop_fd, POLLIN, 0};
    for (bool stopped = false; !stopped;) {
        poll(watched, count, source->interval_ms);
        stopped = watched[0].revents;
        FOR_EACH (one, watched, count)
            if (one->revents & ~POLLIN)
                one->fd = -1;
        /* Buffers are read one after another, so a round may miss records older than its newest,
         * but none older than the newest of the round before. */
        uint64_t complete_ns = pump->latest_ns;
        source->gather(source->context, pump);
        hand_over(pump, stopped ? UINT64_MAX : complete_ns);
    }
    return NULL;
}

static struct records take_backlog(struct pump *pump)
{
    pthread_mutex_lock(&pump->lock);
    while (!pump->backlog.count && !pump->ended)
        pthread_cond_wait(&pump->changed, &pump->lock);
    struct records taken = pump->backlog;
    pump->backlog = (struct records){0};
    pump->backlog_bytes = 0;
    pthread_cond_broadcast(&pump->changed);
    pthread_mutex_unlock(&pump->lock);
    return taken;
}

static void *digest_until_ended(void *argument)
{
    struct pump *pump = argument;
    for (struct records batch; (batch = take_backlog(pump)).count; free(batch.items)) {
        FOR_EACH (record, batch.items, batch.count) {
            pump->source.digest(pump->source.context, record->bytes, record->size);
            free(record->bytes);
        }
    }
    return NULL;
}

static void end_digester(struct pump *pump)
{
    pthread_mutex_lock(&pump->lock);
    pump->ended = true;
    pthread_cond_broadcast(&pump->changed);
    pthread_mutex_unlock(&pump->lock);
    pthread_join(pump->digester, NULL);
}

/* Gives 0 or an errno. Signals stay with the main thread, whose waiting they must cut short. */
static int start_threads(struct pump *pump)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&pump->digester, NULL, digest_until_ended, pump);
    if (!failure && (failure = pthread_create(&pump->gatherer, NULL, gather_until_stopped, pump)))
        end_digester(pump);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static void pump_free(struct pump *pump)
{
    descriptor_close(&pump->stop_fd);
    free(pump->recent.items);
    free(pump);
}

struct pump *pump_start(const struct pump_source *source, struct error *err)
{
    struct pump *pump = alloc_zeroed(1, sizeof *pump);
    *pump = (struct pump){.source = *source,
                          .stop_fd = eventfd(0, EFD_CLOEXEC),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    if (pump->stop_fd >= 0 && (errno = start_threads(pump)) == 0)
        return pump;
    error_set_errno(err, "cannot start the threads that read samples");
    pump_free(pump);
    return NULL;
}

void pump_finish(struct pump *pump)
{
    if (!pump)
        return;
    eventfd_write(pump->stop_fd, 1);
    pthread_join(pump->gatherer, NULL);
    end_digester(pump);
    pump_free(pump);
}

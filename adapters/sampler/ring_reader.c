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

struct ring_reader {
    struct ring_source source;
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

void *ring_reader_add(struct ring_reader *reader, uint64_t time_ns, size_t size)
{
    void *bytes = alloc_resize(NULL, size, 1);
    *ARRAY_PUSH(reader->recent.items, reader->recent.count) =
        (struct record){time_ns, reader->serial++, bytes, size};
    if (time_ns > reader->latest_ns)
        reader->latest_ns = time_ns;
    return bytes;
}

static int compare_records(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    return a->time_ns != b->time_ns ? ORDER(a->time_ns, b->time_ns) : ORDER(a->serial, b->serial);
}

static void hand_over(struct ring_reader *reader, uint64_t until_ns)
{
    struct records *recent = &reader->recent;
    SORT(recent->items, recent->count, compare_records);
    pthread_mutex_lock(&reader->lock);
    while (reader->backlog_bytes > BACKLOG_LIMIT_BYTES)
        pthread_cond_wait(&reader->changed, &reader->lock);
    size_t kept = 0;
    FOR_EACH (record, recent->items, recent->count) {
        if (record->time_ns > until_ns) {
            recent->items[kept++] = *record;
        } else {
            *ARRAY_PUSH(reader->backlog.items, reader->backlog.count) = *record;
            reader->backlog_bytes += record->size;
        }
    }
    recent->count = kept;
    if (reader->backlog.count)
        pthread_cond_broadcast(&reader->changed);
    pthread_mutex_unlock(&reader->lock);
}

static void *gather_until_stopped(void *argument)
{
    struct ring_reader *reader = argument;
    const struct ring_source *source = &reader->source;
    size_t count = source->fd_count + 1;
    AUTO_FREE struct pollfd *watched = alloc_zeroed(count, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){i ? source->fds[i - 1] : reader->stop_fd, POLLIN, 0};
    for (bool stopped = false; !stopped;) {
        poll(watched, count, source->interval_ms);
        stopped = watched[0].revents;
        FOR_EACH (one, watched, count)
            if (one->revents & ~POLLIN)
                one->fd = -1;
        /* Buffers are read one after another, so a round may miss records older than its newest,
         * but none older than the newest of the round before. */
        uint64_t complete_ns = reader->latest_ns;
        source->gather(source->context, reader);
        hand_over(reader, stopped ? UINT64_MAX : complete_ns);
    }
    return NULL;
}

static struct records take_backlog(struct ring_reader *reader)
{
    pthread_mutex_lock(&reader->lock);
    while (!reader->backlog.count && !reader->ended)
        pthread_cond_wait(&reader->changed, &reader->lock);
    struct records taken = reader->backlog;
    reader->backlog = (struct records){0};
    reader->backlog_bytes = 0;
    pthread_cond_broadcast(&reader->changed);
    pthread_mutex_unlock(&reader->lock);
    return taken;
}

static void *digest_until_ended(void *argument)
{
    struct ring_reader *reader = argument;
    for (struct records batch; (batch = take_backlog(reader)).count; free(batch.items)) {
        FOR_EACH (record, batch.items, batch.count) {
            reader->source.digest(reader->source.context, record->bytes, record->size);
            free(record->bytes);
        }
    }
    return NULL;
}

static void end_digester(struct ring_reader *reader)
{
    pthread_mutex_lock(&reader->lock);
    reader->ended = true;
    pthread_cond_broadcast(&reader->changed);
    pthread_mutex_unlock(&reader->lock);
    pthread_join(reader->digester, NULL);
}

/* Gives 0 or an errno. Signals stay with the main thread, whose waiting they must cut short. */
static int start_threads(struct ring_reader *reader)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&reader->digester, NULL, digest_until_ended, reader);
    if (!failure &&
        (failure = pthread_create(&reader->gatherer, NULL, gather_until_stopped, reader)))
        end_digester(reader);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static void ring_reader_free(struct ring_reader *reader)
{
    descriptor_close(&reader->stop_fd);
    free(reader->recent.items);
    free(reader);
}

struct ring_reader *ring_reader_start(const struct ring_source *source, struct error *err)
{
    struct ring_reader *reader = alloc_zeroed(1, sizeof *reader);
    *reader = (struct ring_reader){.source = *source,
                                   .stop_fd = eventfd(0, EFD_CLOEXEC),
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .changed = PTHREAD_COND_INITIALIZER};
    if (reader->stop_fd >= 0 && (errno = start_threads(reader)) == 0)
        return reader;
    error_set_errno(err, "cannot start the threads that read samples");
    ring_reader_free(reader);
    return NULL;
}

void ring_reader_finish(struct ring_reader *reader)
{
    if (!reader)
        return;
    eventfd_write(reader->stop_fd, 1);
    pthread_join(reader->gatherer, NULL);
    end_digester(reader);
    ring_reader_free(reader);
}

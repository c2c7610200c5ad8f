/* Moves a running program's records out of the small buffers that they are written to. One thread
 * only copies, so that none is lost while the other, which digests them in order of time, stops to
 * read a large library's symbols. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

struct ring_reader;

struct ring_source {
    void *context;
    const int *fds; /* readable when a buffer is filling up */
    size_t fd_count;
    int interval_ms; /* the longest time between two calls of `gather` */
    /* Calls ring_reader_add() for each record that is waiting. */
    void (*gather)(void *context, struct ring_reader *reader);
    void (*digest)(void *context, const void *record, size_t size);
};

struct ring_reader *ring_reader_start(const struct ring_source *source, struct error *err);
/* Room for a record, for the caller to fill. */
void *ring_reader_add(struct ring_reader *reader, uint64_t time_ns, size_t size);
/* Gathers once more, digests all that is left, and frees the reader. NULL is no error. */
void ring_reader_finish(struct ring_reader *reader);

/* Moves a running program's records out of the small buffers that they are written to. One thread
 * only copies, so that none is lost while the other, which digests them in order of time, stops to
 * read a large library's symbols. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

struct pump;

struct pump_source {
    void *context;
    const int *fds; /* readable when a buffer is filling up */
    size_t fd_count;
    int interval_ms; /* the longest time between two calls of `gather` */
    /* Calls pump_add() for each record that is waiting. */
    void (*gather)(void *context, struct pump *pump);
    void (*digest)(void *context, const void *record, size_t size);
};

struct pump *pump_start(const struct pump_source *source, struct error *err);
/* Room for a record, for the caller to fill. */
void *pump_add(struct pump *pump, uint64_t time_ns, size_t size);
/* Gathers once more, digests all that is left, and frees the pump. NULL is no error. */
void pump_finish(struct pump *pump);

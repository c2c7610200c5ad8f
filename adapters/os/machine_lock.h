/* One lock for all of a machine's benchreg processes, whoever runs them. */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"

enum lock_use {
    LOCK_TO_BUILD,   /* shared with other builds */
    LOCK_TO_MEASURE, /* shared with nothing */
};

/* $BENCHREG_LOCK, or the usual file; NULL if that variable is "none". */
const char *machine_lock_path(void);
/* Closing the descriptor gives the lock up. Below 0 on an error. */
int machine_lock_open(const char *path, struct error *err);
/* *holder is 0 once it is ours, or an ancestor's: a benchreg that is itself being measured or built
 * would wait for ever. Else it is the process in the way, or -1 for one in another container. */
bool machine_lock_try(int lock, enum lock_use use, pid_t *holder, struct error *err);

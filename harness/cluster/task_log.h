/* Passes on what a benchreg on another machine has written to its standard error. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/observer.h"

/* Notes the whole lines from *offset on, at their own levels, and moves it past them. A log that is
 * not there has none. */
void task_log_relay(const char *path, off_t *offset, const char *whose, struct observer *observer);

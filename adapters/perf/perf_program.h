/* The installed perf, which knows more CPUs than our tables and libpfm4 do. */
#pragma once

#include "adapters/os/child.h"
#include "adapters/perf/event.h"

#define PERF_INSTALL_ADVICE "apt-get install linux-perf; on Ubuntu, linux-tools-generic"

/* NULL if it is not on PATH. The caller frees it. */
char *perf_program_find(void);
/* False, with the first thing that it complained of, unless it ran and succeeded. */
bool perf_program_run(const struct string_list *argv, struct child_outcome *outcome,
                      struct error *err);
/* Sets the event's codes, if perf knows a CPU's event by that name. */
bool perf_program_encode(struct event *event, const char *name, const struct pmus *pmus);

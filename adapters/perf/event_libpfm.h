/* The CPU vendors' own event names, through libpfm4. It starts on first use. */
#pragma once

#include "adapters/perf/perf_kernel.h"
#include "core/base/error.h"
#include "core/base/string_list.h"

enum libpfm_answer {
    LIBPFM_ENCODED,
    LIBPFM_OTHER_CPU, /* a right name, for a CPU that this is not */
    LIBPFM_MISUSED,   /* this CPU's event with a wrong unit mask or attribute; `err` says which */
    LIBPFM_UNKNOWN,
};

/* `privilege` is changed only by libpfm4's own modifiers, such as ":u=1". */
enum libpfm_answer libpfm_encode(const char *name, struct perf_code *code,
                                 enum privilege *privilege, struct error *err);
/* Whether it has a table for this very CPU. */
bool libpfm_knows_this_cpu(void);
/* Adds EVENT, or each EVENT:UMASK, for every event of this CPU. */
void libpfm_event_names(struct string_list *names);

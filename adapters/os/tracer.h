/* Records the footprint of a whole process tree.
 *
 * It uses seccomp's user notification (Linux 5.5), not ptrace: only the calls of interest stop the
 * child, and programs that use ptrace themselves, such as those built with ASan, still work. */
#pragma once

#include "adapters/os/child.h"
#include "adapters/os/footprint.h"

struct tracer {
    struct child_filter filter; /* for child_spec.filter */
    struct footprint footprint;
};

/* False where tracing is not possible; the footprint's blind spot then says why. */
bool tracer_init(struct tracer *tracer);
void tracer_release(struct tracer *tracer);

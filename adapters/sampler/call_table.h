/* Turns what the hooks counted into a profile. */
#pragma once

#include "adapters/sampler/hooks/logbook.h"
#include "adapters/symbols/symbols.h"
#include "core/base/error.h"

/* A path's cost is its time if `timed`, else its calls. Nothing in the logbook is trusted: the
 * program could write anywhere in it. */
bool calls_logbook_read(const struct logbook *logbook, struct symbols *symbols, bool timed,
                        struct profile *profile, struct error *err);

/* Turns what the hooks counted into a profile. */
#pragma once

#include "adapters/sampler/hooks/ledger.h"
#include "adapters/symbols/symbols.h"
#include "core/error.h"

/* A path's cost is its time if `timed`, else its calls. Nothing in the ledger is trusted: the
 * program could write anywhere in it. */
bool calls_ledger_read(const struct ledger *ledger, struct symbols *symbols, bool timed,
                       struct profile *profile, struct error *err);

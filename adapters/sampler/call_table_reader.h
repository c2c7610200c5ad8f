/* Turns what the hooks counted into a profile. */
#pragma once

#include "adapters/sampler/hooks/call_table.h"
#include "adapters/symbols/symbols.h"
#include "core/base/error.h"

/* A path's cost is its time if `timed`, else its calls. Nothing in the call table is trusted: the
 * program could write anywhere in it. */
bool call_table_read(const struct call_table *table, struct symbols *symbols, bool timed,
                     struct profile *profile, struct error *err);

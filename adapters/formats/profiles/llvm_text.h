/* The counters that `llvm-profdata merge --text` writes. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/profile/profile.h"

struct llvm_totals {
    double blocks; /* the sum of all counters */
    double calls;
    double unreached;
};

/* A function's cost is its calls; or the sum of its counters if `by_blocks`, or if the build does
 * not count calls. One that never ran gets no node. */
bool llvm_text_read(const struct text *content, bool by_blocks, struct profile *profile,
                    struct llvm_totals *totals, struct error *err);

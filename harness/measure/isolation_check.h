/* Checks, from a traced warm-up, that each side of a benchmark runs its own revision. */
#pragma once

#include "harness/measure/runner.h"

/* The runners have run `setup` and then, if there is one, a warm-up; some may be closed. *again
 * says whether they may, and then whether they should, be opened anew with what has been learnt,
 * such as that `setup` cannot be traced. It is a refusal if they still share what one revision
 * made. */
bool isolation_check(struct runner *runners, size_t count, bool *again, bool *traces_setup,
                     struct error *err);

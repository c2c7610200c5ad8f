/* Finds whether each head of a benchmark runs the same files, or the same code, as its base. */
#pragma once

#include "harness/measure/runner.h"

/* The runners have had their warm-up, with their binaries as built. It may run each once more.
 * The finding goes in each head's record. */
bool sameness_check(struct runner *runners, size_t count, struct error *err);
/* Then, for an inner benchmark whose code moved and has only one layout. Code that differs stays
 * the finding only if the loop keeps reaching it: what ran in set-up does not tell a change from a
 * layout's luck. */
bool sameness_check_loops(struct runner *runners, size_t count, struct error *err);

/* Finds whether each head of a benchmark runs the same files, or the same code, as its base. */
#pragma once

#include "harness/measure/runner.h"

/* The runners have had their warm-up, with their binaries as built. It may run each once more.
 * The finding goes in each head's record. */
bool sameness_check(struct runner *runners, size_t count, struct error *err);

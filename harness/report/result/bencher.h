/* Bencher's metric format: one value for each benchmark and measure, and no commit or machine. */
#pragma once

#include "core/base/text.h"
#include "core/run/run.h"

/* The runs are of one commit, oldest first. A value is a series' point, and its bounds are the
 * quartiles. Returns how many benchmarks had any. */
size_t bencher_write(const struct runs *runs, struct text *out);

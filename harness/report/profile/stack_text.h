/* Stacks as the text that other viewers load. */
#pragma once

#include "harness/report/profile/profile_view.h"

/* With a base, each line has its count and then the head's, as flamegraph.pl reads a difference. */
void folded_write(const struct page *page, const struct profile_view *view);
/* A profile that has no times is given evenly spaced ones. */
void perf_script_write(const struct page *page, const struct profile_view *view);

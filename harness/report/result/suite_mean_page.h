/* The geometric means over a suite, for people. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

/* The means of the primary metric, and the others that changed; none of a single benchmark. Those
 * that decide come first. */
struct findings suite_means_shown(const struct result *result, bool ungated_too);
/* Its metric, and its side and machine where there are several. The caller frees it. */
char *suite_mean_subject(const struct result *result, const struct comparison *mean);
/* "+2.10% (+1.70% to +2.50%) over 12 benchmarks, regression". It holds no text of the user's, and
 * the caller frees it. */
char *suite_mean_figures(const struct comparison *mean);
/* A line for each that is shown. */
void suite_mean_page(const struct page *page, const struct result *result);

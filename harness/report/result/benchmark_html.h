/* One benchmark's part of a result's HTML page. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

/* Whether a reader wants it without asking for every metric. */
bool comparison_is_notable(const struct result *result, const struct comparison *comparison);
void comparison_html_badge(struct text *out, const struct comparison *comparison);

/* `worst` is the first of its comparisons. */
void benchmark_html_judged(const struct page *page, const struct result *result,
                           const struct comparison *worst);
/* For a result with no verdict. */
void benchmark_html_samples(const struct page *page, const struct benchmark *benchmark);

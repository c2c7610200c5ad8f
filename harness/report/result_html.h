/* One result as an HTML page: the verdict, the samples behind it, and flame graphs. */
#pragma once

#include "core/result.h"
#include "harness/report/page.h"

/* `plain` is the same result as terminal text, which the page holds too. */
void result_html(const struct page *page, const struct result *result, const char *plain);

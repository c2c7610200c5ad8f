/* One result as an HTML page: the verdict, the samples behind it, and flame graphs. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

/* `plain` is the same result as terminal text, which the page holds too. */
void result_html(const struct page *page, const struct result *result, const char *plain);

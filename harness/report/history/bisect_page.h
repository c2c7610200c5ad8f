/* The answer of `bisect`, for people and as JSON. */
#pragma once

#include "core/verdict/bisect_result.h"
#include "harness/report/render/page.h"

/* The answer on one line. The caller frees it. */
char *bisect_headline(const struct bisect_result *bisected);
void bisect_page(const struct page *page, const struct bisect_result *bisected);
void bisect_json(const struct bisect_result *bisected, struct text *out);

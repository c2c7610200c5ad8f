/* The answer of `bisect`, for people and as JSON. */
#pragma once

#include "core/verdict/bisect_result.h"
#include "harness/report/render/page.h"

/* The answer on one line. The caller frees it. */
char *trail_headline(const struct trail *trail);
void trail_page(const struct page *page, const struct trail *trail);
void trail_json(const struct trail *trail, struct text *out);

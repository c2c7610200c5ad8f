/* A comparison as the terminal shows it without -v: what changed, and what calls for action. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

/* The table, the means and the notes. */
void brief_page(const struct page *page, const struct result *result);

/* The report of `run`, `compare` and `versus`. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

void verdict_page(const struct page *page, const struct result *result);

/* Its pieces, for a layout of another kind. */
void verdict_sides(const struct page *page, const struct result *result);
void verdict_table(const struct page *page, const struct comparison *rows, size_t count);
/* Why the row is accepted, and its note or why it is open; or nothing. */
void verdict_remark(const struct page *page, const struct comparison *row);

/* A comparison as the terminal shows it without -v: what changed, and what calls for action. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

/* The table, the means and the notes. */
void brief_page(const struct page *page, const struct result *result);

/* Its rows, for a table of another kind. `left_out` counts the unchanged benchmarks that have none.
 */
struct findings brief_rows(const struct result *result, size_t *left_out);
/* For each row, whether it is an open wall time that adds nothing to its CPU time. The caller frees
 * it. */
bool *brief_open_followers(const struct result *result);
void brief_count(const struct page *page, const struct findings *shown, size_t left_out);

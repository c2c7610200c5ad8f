/* Top-down analysis in words: the tree with its bottleneck, and what moved between two sides. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

/* Adds nothing if the benchmark has no top-down metrics. */
void topdown_tree_write(const struct page *page, const struct benchmark *benchmark);

/* Such as "back-end bound rose from 31% to 44%", or NULL if no share of the benchmark's lost slots
 * has clearly moved. The caller frees it. */
char *topdown_shift_describe(const struct comparisons *comparisons, const char *benchmark);

/* What was measured, before any judging. */
#pragma once

#include "core/run/run.h"
#include "harness/report/render/page.h"

/* A row of statistics for each metric's solo samples. */
void summary_table(const struct page *page, const struct run *run);
/* An item for each failure and caveat. With `named`, each says whose it is. */
void summary_remarks(const struct page *page, const struct run *run, bool named);

/* The report of `stat`, which as text reads like perf stat's. */
#pragma once

#include "core/result.h"
#include "harness/report/page.h"

void stat_page(const struct page *page, const struct result *result);
/* One event's line. */
void stat_page_counter(const struct page *page, const struct benchmark *benchmark,
                       const struct metric *metric);

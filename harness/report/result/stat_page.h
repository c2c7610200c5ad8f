/* The report of `stat`, which as text reads like perf stat's. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

void stat_page(const struct page *page, const struct result *result);
/* One event's line. */
void stat_page_counter(const struct page *page, const struct benchmark *benchmark,
                       const struct metric *metric);

/* The report of `history`: for each benchmark on each machine, a table by commit. */
#pragma once

#include "core/result.h"
#include "harness/report/page.h"

void history_page(const struct page *page, const struct result *result);

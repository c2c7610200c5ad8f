/* The report of `history`: for each benchmark on each machine, a table by commit. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

void history_page(const struct page *page, const struct result *result);

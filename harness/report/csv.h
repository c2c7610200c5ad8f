/* A row for each comparison; or, where nothing was judged, for each solo sample. */
#pragma once

#include "core/result.h"
#include "harness/report/page.h"

void csv_write(const struct page *page, const struct result *result);

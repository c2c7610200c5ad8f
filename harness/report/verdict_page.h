/* The report of `run`, `compare` and `versus`. */
#pragma once

#include "core/result.h"
#include "harness/report/page.h"

void verdict_page(const struct page *page, const struct result *result);

/* JUnit XML, as CI systems show it: a test case for each gated comparison. */
#pragma once

#include "core/result.h"
#include "harness/report/page.h"

void junit_write(const struct page *page, const struct result *result);

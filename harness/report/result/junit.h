/* JUnit XML, as CI systems show it: a test case for each gated comparison. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

void junit_write(const struct page *page, const struct result *result);

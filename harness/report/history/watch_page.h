/* The answer of `watch --status`, for people and as JSON. */
#pragma once

#include "core/history/watcher.h"
#include "harness/report/render/page.h"

void watch_page(const struct page *page, const struct watchers *watchers, const char *database);
void watch_json(const struct watchers *watchers, struct text *out);

/* Counts over time, as `perf stat -I` prints them, and as JSON. */
#pragma once

#include "core/run/timeline.h"
#include "harness/report/render/page.h"

struct json_t;

void timeline_page_header(const struct page *page);
/* A line for each event: in perf's columns if the page has a separator, else for people. */
void timeline_page_slice(const struct page *page, const struct time_slice *slice);
/* The header and every slice; nothing if there are none. */
void timeline_page(const struct page *page, const struct timeline *timeline);

struct json_t *timeline_json(const struct timeline *timeline);

/* Counts over time, as `perf stat -I` prints them, and as JSON. */
#pragma once

#include "core/run/timeline.h"
#include "harness/report/render/json.h"
#include "harness/report/render/page.h"

void timeline_page_header(const struct page *page);
/* A line for each event: in perf's columns if the page has a separator, else for people. */
void timeline_page_slice(const struct page *page, const struct time_slice *slice);
/* The header and every slice; nothing if there are none. */
void timeline_page(const struct page *page, const struct timeline *timeline);

void timeline_put_json(struct json_writer *json, const struct timeline *timeline);

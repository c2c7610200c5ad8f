/* The order of more than two sides, for people and as JSON. */
#pragma once

#include "core/verdict/ranking.h"
#include "harness/report/render/json.h"
#include "harness/report/render/page.h"

/* One table of as many rankings as fit in `most_rows`; the rest are counted. */
void ranking_page(const struct page *page, const struct rankings *rankings, size_t most_rows);
/* Adds "rankings" to the open object, if there are any. */
void rankings_put_json(struct json_writer *json, const struct rankings *rankings);

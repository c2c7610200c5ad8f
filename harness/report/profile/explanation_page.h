/* The functions that account for a change, for people and as JSON. */
#pragma once

#include "core/profile/explanation.h"
#include "harness/report/render/json.h"
#include "harness/report/render/page.h"

/* What was sampled, and how much. The caller frees it. */
char *explanation_summary(const struct explanation *explanation);
/* The `limit` greatest changes that are certain (0: all); on a verbose page, uncertain ones too. */
void explanation_body(const struct page *page, const struct explanation *explanation, size_t limit);
/* The same under a heading, as part of a comparison's report. */
void explanation_page(const struct page *page, const struct explanation *explanation);
/* Adds "culprits" and "explanation" to the open object. */
void explanation_put_json(struct json_writer *json, const struct explanation *explanation);

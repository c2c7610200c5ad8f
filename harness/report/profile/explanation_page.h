/* The functions that account for a change, for people and as JSON. */
#pragma once

#include "core/profile/explanation.h"
#include "harness/report/render/json.h"
#include "harness/report/render/page.h"

/* What was sampled, and how much. The caller frees it. */
char *explanation_summary(const struct explanation *explanation);
/* The metrics that it answers for, such as "cpu_time, wall_time". The caller frees it. */
char *explanation_metrics(const struct explanation *explanation);
/* The `limit` greatest changes that are certain (0: all); on a verbose page, uncertain ones too. */
void explanation_body(const struct page *page, const struct explanation *explanation, size_t limit);
/* The same under a heading, as part of a comparison's report; nothing if it is repeated. */
void explanation_page(const struct page *page, const struct explanation *explanation);
/* One table with the answers of all, and a line for each that has none. */
void explanations_in_brief(const struct page *page, const struct explanation *explanations,
                           size_t count);
/* Adds "culprits" and "explanation" to the open object: that of `metric`, which may be NULL. */
void explanation_put_json(struct json_writer *json, const struct explanation *explanation,
                          const char *metric);

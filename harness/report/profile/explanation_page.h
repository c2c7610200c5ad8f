/* The functions that account for a change, for people and as JSON. */
#pragma once

#include "core/profile/explanation.h"
#include "harness/report/render/page.h"

struct json_t;

/* What was sampled, and how much. The caller frees it. */
char *explanation_summary(const struct explanation *explanation);
/* The `limit` greatest changes that are certain (0: all); on a verbose page, uncertain ones too. */
void explanation_body(const struct page *page, const struct explanation *explanation, size_t limit);
/* The same under a heading, as part of a comparison's report. */
void explanation_page(const struct page *page, const struct explanation *explanation);
/* Sets "culprits" and "explanation" in the object. */
void explanation_add_json(struct json_t *object, const struct explanation *explanation);

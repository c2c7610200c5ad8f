/* The sections of a file whose size is explained. */
#pragma once

#include "core/profile/explanation.h"
#include "harness/report/render/json.h"
#include "harness/report/render/page.h"

/* On one line: those that changed most. Nothing if none did. */
void sections_line(const struct page *page, const struct explanation *explanation);
/* The member `sections`, if any changed. */
void sections_put_json(struct json_writer *json, const struct explanation *explanation);

/* The functions that were built but never ran, where a profile knows of them. */
#pragma once

#include "harness/report/profile/profile_view.h"
#include "harness/report/render/json.h"

void unreached_page(const struct page *page, const struct profile_view *view);
void unreached_put_json(struct json_writer *json, const struct profile *profile);

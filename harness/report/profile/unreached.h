/* The functions that were built but never ran, where a profile knows of them. */
#pragma once

#include "harness/report/profile/profile_view.h"

struct json_t;

void unreached_page(const struct page *page, const struct profile_view *view);
struct json_t *unreached_json(const struct profile *profile);

/* A profile for people: the hottest functions. */
#pragma once

#include "harness/report/profile_view.h"

void profile_page(const struct page *page, const struct profile_view *view);

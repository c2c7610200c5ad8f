/* A profile for people: the hottest functions, one function's lines, or what changed. */
#pragma once

#include "harness/report/profile/profile_view.h"

/* What was sampled, and how much. The caller frees it. */
char *profile_summary(const struct profile_view *view);
void profile_page(const struct page *page, const struct profile_view *view);

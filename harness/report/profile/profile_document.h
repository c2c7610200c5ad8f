/* A profile's functions, for programs. */
#pragma once

#include "harness/report/profile/profile_view.h"

void profile_json_write(const struct page *page, const struct profile_view *view);
void profile_csv_write(const struct page *page, const struct profile_view *view);

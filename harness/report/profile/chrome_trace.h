/* A profile's calls on a timeline, in the Trace Event format that Chrome and Perfetto load. */
#pragma once

#include "harness/report/profile/profile_view.h"

bool chrome_trace_prepare(struct profile *profile, struct error *err);
void chrome_trace_write(const struct page *page, const struct profile_view *view);

/* A profile's calls on a timeline, in the Trace Event format that Chrome and Perfetto load. */
#pragma once

#include "harness/report/profile_view.h"

/* The profile must have spans. */
void chrome_trace_write(const struct page *page, const struct profile_view *view);

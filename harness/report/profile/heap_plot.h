/* A heap's censuses over time, as a self-contained SVG image of stacked bands. */
#pragma once

#include "harness/report/profile/profile_view.h"

/* The profile must have censuses. */
void heap_plot_write(const struct page *page, const struct profile_view *view);

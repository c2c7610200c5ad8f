/* Counts over time as a self-contained SVG image. */
#pragma once

#include "core/base/text.h"
#include "core/run/timeline.h"

/* Stacked bars for each level of top-down, then a chart of each event's rate. */
void timeline_plot_write(const struct timeline *timeline, const char *title, struct text *out);

/* A flame graph as one SVG file: a whole picture without scripts, and with them, zoom and search.
 * It hangs from its root, so that the first screen of a deep one is not empty.
 */
#pragma once

#include "harness/report/profile/profile_view.h"

/* With a base it is differential: red where a frame's own cost rose, blue where it fell. */
void flame_graph_write(const struct page *page, const struct profile_view *view);

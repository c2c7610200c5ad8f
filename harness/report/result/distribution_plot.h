/* Samples as HTML and SVG of any width, which need no script. */
#pragma once

#include "core/base/text.h"
#include "core/verdict/result.h"

/* One above the other, on one axis. `base` may be NULL; `level`, unless it is NaN, then stands for
 * it. */
void distribution_plot_sides(struct text *out, const struct metric *base, const struct metric *head,
                             double level);
/* Each round's head against its base, beside 0 and the threshold. It adds nothing unless every
 * round has both, above 0. */
void distribution_plot_rounds(struct text *out, const struct metric *base,
                              const struct metric *head, const struct comparison *comparison);
/* A change and its interval, on an axis from -reach to +reach. */
void distribution_plot_interval(struct text *out, const struct comparison *comparison,
                                double reach);

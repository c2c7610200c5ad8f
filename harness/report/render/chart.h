/* The frames, axes and legends of SVG charts over time, drawn one under another. */
#pragma once

#include "core/base/text.h"
#include "harness/report/render/number.h"

enum { CHART_LEFT = 80, CHART_LINE = 18, CHART_AXIS_HEIGHT = 36 };

struct chart {
    struct text body;
    double length_s;
    int width; /* what is added to it goes to the legend */
    int top;   /* of what is drawn next */
};

struct ink {
    const char *color;
    double opacity;
};

struct chart chart_begin(const char *title);
/* Appends the image, and releases the chart. */
void chart_end(struct chart *chart, struct text *out);

/* Leaves `top` at the top of the area inside. */
void chart_frame(struct chart *chart, const char *title, int height, double most, const char *unit);
void chart_legend(struct chart *chart, size_t row, struct ink ink, const char *label);
void chart_text(struct chart *chart, double x, double y, const char *anchor, const char *words);
double chart_x(const struct chart *chart, double seconds);

enum { CHART_COLORS = 6 };
const char *chart_color(size_t number);
/* The next of 1, 2, 5, 10, 20 and so on. */
double chart_round_up(double value);
/* Short enough for an axis. */
struct figure chart_figure(double value, const char *unit);

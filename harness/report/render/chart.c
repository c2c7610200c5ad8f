#include "harness/report/render/chart.h"

#include <math.h>

#include "core/run/metric.h"
#include "harness/report/render/escape.h"

enum {
    PLOT_WIDTH = 690,
    LEGEND_WIDTH = 190,
    TITLE_HEIGHT = 40,
};

const char *chart_color(size_t number)
{
    /* Okabe and Ito's, which stay apart for colour-blind readers. */
    static const char *const colors[CHART_COLORS] = {"#0072b2", "#d55e00", "#e69f00",
                                                     "#cc79a7", "#009e73", "#56b4e9"};
    return colors[number % CHART_COLORS];
}

double chart_round_up(double value)
{
    double decade = pow(10, floor(log10(value)));
    double digit = value / decade;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

struct figure chart_figure(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    if (string_equal(unit, UNIT_FRACTION) || string_equal(unit, UNIT_BYTES))
        return number_quantity(value, unit);
    size_t step = 0;
    for (; value >= 1000 && step + 1 < COUNT_OF(prefixes); step++)
        value /= 1000;
    return number_quantity(value, prefixes[step]);
}

double chart_x(const struct chart *chart, double seconds)
{
    return CHART_LEFT + PLOT_WIDTH * seconds / chart->length_s;
}

void chart_text(struct chart *chart, double x, double y, const char *anchor, const char *words)
{
    text_printf(&chart->body, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
    escape_xml(&chart->body, words);
    text_append(&chart->body, "</text>\n");
}

static void draw_rule(struct chart *chart, double x, double y, char direction, int length)
{
    text_printf(&chart->body, "<path d='M%.1f %.1f%c%d' stroke='#ddd'/>\n", x, y, direction,
                length);
}

void chart_frame(struct chart *chart, const char *title, int height, double most, const char *unit)
{
    chart_text(chart, CHART_LEFT, chart->top + CHART_LINE / 2.0, "start", title);
    chart->top += CHART_LINE;
    for (int half = 0; half <= 2; half++) {
        double y = chart->top + height * (1 - half / 2.0);
        draw_rule(chart, CHART_LEFT, y, 'h', PLOT_WIDTH);
        chart_text(chart, CHART_LEFT - 6, y + 4, "end", chart_figure(most * half / 2, unit).text);
    }
    double step_s = chart_round_up(chart->length_s / 8);
    for (int tick = 0; tick * step_s <= chart->length_s; tick++) {
        AUTO_FREE char *label = alloc_format("%g s", tick * step_s);
        draw_rule(chart, chart_x(chart, tick * step_s), chart->top, 'v', height + 4);
        chart_text(chart, chart_x(chart, tick * step_s), chart->top + height + CHART_LINE, "middle",
                   label);
    }
}

void chart_legend(struct chart *chart, size_t row, struct ink ink, const char *label)
{
    int x = CHART_LEFT + PLOT_WIDTH + CHART_LINE;
    int y = chart->top + CHART_LINE * (int)row;
    text_printf(&chart->body,
                "<rect x='%d' y='%d' width='12' height='12' fill='%s' opacity='%.2f'/>\n", x, y,
                ink.color, ink.opacity);
    chart_text(chart, x + CHART_LINE, y + 11, "start", label);
}

struct chart chart_begin(const char *title)
{
    struct chart chart = {.width = CHART_LEFT + PLOT_WIDTH + LEGEND_WIDTH, .top = TITLE_HEIGHT};
    text_append(&chart.body, "<g font-size='15' font-weight='bold'>");
    chart_text(&chart, CHART_LEFT, TITLE_HEIGHT / 2.0 + 4, "start", title);
    text_append(&chart.body, "</g>\n");
    return chart;
}

void chart_end(struct chart *chart, struct text *out)
{
    text_printf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
        "viewBox='0 0 %d %d' font-family='sans-serif' font-size='12' fill='#222'>\n"
        "<style>@media (prefers-color-scheme: dark) { svg { fill: #e3e8ee; background: #181e25 } "
        "#paper { fill: #181e25 } path { stroke: #303a46 } }</style>\n"
        "<rect id='paper' width='100%%' height='100%%' fill='#fff'/>\n%s</svg>\n",
        chart->width, chart->top, chart->width, chart->top, text_string(&chart->body));
    text_release(&chart->body);
}

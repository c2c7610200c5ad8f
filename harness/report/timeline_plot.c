#include "harness/report/timeline_plot.h"

#include <math.h>
#include <sys/param.h>

#include "core/topdown.h"
#include "harness/report/escape.h"
#include "harness/report/number.h"

enum {
    WIDTH = 960,
    LEFT = 80,
    PLOT_WIDTH = 690, /* the legend has what is left of it */
    LINE = 18,
    TITLE_HEIGHT = 40,
    CHART_HEIGHT = 90,
    STACK_HEIGHT = 180,
    AXIS_HEIGHT = 36,
    MOST_BARS = 230,
};

/* Okabe and Ito's, which stay apart for colour-blind readers. */
static const char *const colors[] = {"#0072b2", "#d55e00", "#e69f00",
                                     "#cc79a7", "#009e73", "#56b4e9"};

struct plot {
    struct text body;
    const struct timeline *timeline;
    const struct readings *series; /* the first slice's, for the names and units */
    size_t slices_per_bar;
    double length_s;
    int top; /* of what is drawn next */
};

struct bar {
    double start_s;
    double end_s;
    double value; /* a count's rate, or a fraction's mean; NaN if nothing was counted */
};

static struct bar bar_of(const struct plot *plot, size_t first_slice, size_t series)
{
    const struct time_slice *slices = &plot->timeline->slices[first_slice];
    size_t count = MIN(plot->slices_per_bar, plot->timeline->count - first_slice);
    bool is_fraction = string_equal(plot->series->items[series].unit, UNIT_FRACTION);
    double sum = 0;
    double counted_s = 0;
    double idle_s = 0;
    FOR_EACH (slice, slices, count) {
        const struct reading *reading = &slice->readings.items[series];
        if (reading->status == METRIC_OK) {
            sum += reading->value * (is_fraction ? slice->duration_s : 1);
            counted_s += slice->duration_s;
        } else if (!is_fraction && time_slice_cpu_time(slice) == 0) {
            idle_s += slice->duration_s;
        }
    }
    struct bar bar = {slices->end_s - slices->duration_s, slices[count - 1].end_s, NAN};
    if (counted_s > 0)
        bar.value = sum / (counted_s + idle_s);
    return bar;
}

/* NaN if the series was never counted. */
static double peak_of(const struct plot *plot, size_t series)
{
    double peak = NAN;
    for (size_t first = 0; first < plot->timeline->count; first += plot->slices_per_bar)
        peak = fmax(peak, bar_of(plot, first, series).value);
    return peak;
}

/* The next of 1, 2, 5, 10, 20 and so on. */
static double round_up(double value)
{
    double decade = pow(10, floor(log10(value)));
    double digit = value / decade;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static struct figure abbreviated(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    if (string_equal(unit, UNIT_FRACTION))
        return number_quantity(value, unit);
    size_t step = 0;
    for (; value >= 1000 && step + 1 < COUNT_OF(prefixes); step++)
        value /= 1000;
    return number_quantity(value, prefixes[step]);
}

static double x_of(const struct plot *plot, double seconds)
{
    return LEFT + PLOT_WIDTH * seconds / plot->length_s;
}

static void draw_text(struct plot *plot, double x, double y, const char *anchor, const char *words)
{
    text_printf(&plot->body, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
    escape_xml(&plot->body, words);
    text_append(&plot->body, "</text>\n");
}

static void draw_rule(struct plot *plot, double x, double y, char direction, int length)
{
    text_printf(&plot->body, "<path d='M%.1f %.1f%c%d' stroke='#ddd'/>\n", x, y, direction, length);
}

/* Leaves `top` at the top of the area inside. */
static void draw_frame(struct plot *plot, const char *title, int height, double most,
                       const char *unit)
{
    draw_text(plot, LEFT, plot->top + LINE / 2.0, "start", title);
    plot->top += LINE;
    for (int half = 0; half <= 2; half++) {
        double y = plot->top + height * (1 - half / 2.0);
        draw_rule(plot, LEFT, y, 'h', PLOT_WIDTH);
        draw_text(plot, LEFT - 6, y + 4, "end", abbreviated(most * half / 2, unit).text);
    }
    double step_s = round_up(plot->length_s / 8);
    for (int tick = 0; tick * step_s <= plot->length_s; tick++) {
        AUTO_FREE char *label = alloc_format("%g s", tick * step_s);
        draw_rule(plot, x_of(plot, tick * step_s), plot->top, 'v', height + 4);
        draw_text(plot, x_of(plot, tick * step_s), plot->top + height + LINE, "middle", label);
    }
}

struct ink {
    const char *color;
    double opacity;
};

static void draw_bar(struct plot *plot, struct bar bar, double y, double height, struct ink ink,
                     const struct reading *series)
{
    double x = x_of(plot, bar.start_s);
    text_printf(&plot->body,
                "<rect x='%.2f' y='%.2f' width='%.2f' height='%.2f' fill='%s' opacity='%.2f'>"
                "<title>",
                x, y, x_of(plot, bar.end_s) - x, height, ink.color, ink.opacity);
    escape_xml(&plot->body, series->name);
    text_printf(&plot->body, ", %.3f to %.3f s: %s</title></rect>\n", bar.start_s, bar.end_s,
                isnan(bar.value) ? "not counted" : abbreviated(bar.value, series->unit).text);
}

static void draw_legend(struct plot *plot, size_t row, struct ink ink, const char *label)
{
    int x = LEFT + PLOT_WIDTH + LINE;
    int y = plot->top + LINE * (int)row;
    text_printf(&plot->body,
                "<rect x='%d' y='%d' width='12' height='12' fill='%s' opacity='%.2f'/>\n", x, y,
                ink.color, ink.opacity);
    draw_text(plot, x + LINE, y + 11, "start", label);
}

static void draw_rate(struct plot *plot, size_t series)
{
    static const struct ink uncounted = {"#888", 0.15};
    const struct reading *event = &plot->series->items[series];
    double peak = peak_of(plot, series);
    if (isnan(peak)) {
        AUTO_FREE char *line = alloc_format("%s: not counted, because %s", event->name,
                                            event->reason ? event->reason : "no time passed");
        draw_text(plot, LEFT, plot->top + LINE / 2.0, "start", line);
        plot->top += LINE + LINE / 2;
        return;
    }
    AUTO_FREE char *title = alloc_format(
        "%s, %s", event->name, string_equal(event->unit, UNIT_SECONDS) ? "in CPUs" : "per second");
    double most = peak > 0 ? round_up(peak) : 1;
    draw_frame(plot, title, CHART_HEIGHT, most, event->unit);
    bool has_gaps = false;
    for (size_t first = 0; first < plot->timeline->count; first += plot->slices_per_bar) {
        struct bar bar = bar_of(plot, first, series);
        bool gap = isnan(bar.value);
        double height = CHART_HEIGHT * (gap ? 1 : bar.value / most);
        draw_bar(plot, bar, plot->top + CHART_HEIGHT - height, height,
                 gap ? uncounted : (struct ink){colors[0], 1}, event);
        has_gaps |= gap;
    }
    if (has_gaps)
        draw_legend(plot, 0, uncounted, "not counted");
    plot->top += CHART_HEIGHT + AXIS_HEIGHT;
}

/* A category keeps its colour at every level, and every second part of it is paler. */
static struct ink ink_of(const struct topdown_node *node)
{
    size_t category = 0;
    size_t parts = 0;
    FOR_EACH (earlier, topdown_nodes, (size_t)(node - topdown_nodes) + 1) {
        bool begins_category = topdown_node_level(earlier) == 1;
        category += begins_category;
        parts = begins_category ? 0 : parts + 1;
    }
    return (struct ink){colors[(category - 1) % COUNT_OF(colors)], parts % 2 || !parts ? 1 : 0.55};
}

struct layer {
    size_t series;
    const struct topdown_node *node;
};

/* Whether the node is among the finest parts that were counted, down to `level`. */
static bool is_layer(const struct plot *plot, const struct topdown_node *node, int level)
{
    if (topdown_node_level(node) >= level)
        return topdown_node_level(node) == level;
    FOR_EACH (reading, plot->series->items, plot->series->count) {
        const struct topdown_node *other = topdown_node_find(reading->name);
        if (other && topdown_node_is_child(other, node))
            return false;
    }
    return true;
}

/* False if nothing was counted at this level. */
static bool draw_stack(struct plot *plot, int level)
{
    AUTO_FREE struct layer *layers = NULL;
    size_t count = 0;
    bool counted = false;
    FOR_EACH (node, topdown_nodes, topdown_node_count) {
        for (size_t series = 0; series < plot->series->count; series++) {
            if (!string_equal(plot->series->items[series].name, node->name) ||
                !is_layer(plot, node, level))
                continue;
            *ARRAY_PUSH(layers, count) = (struct layer){series, node};
            counted |= topdown_node_level(node) == level && !isnan(peak_of(plot, series));
        }
    }
    if (!counted)
        return false;
    AUTO_FREE char *title = alloc_format("top-down, level %d", level);
    draw_frame(plot, title, STACK_HEIGHT, 1, UNIT_FRACTION);
    for (size_t first = 0; first < plot->timeline->count; first += plot->slices_per_bar) {
        double room = STACK_HEIGHT;
        FOR_EACH (layer, layers, count) {
            struct bar bar = bar_of(plot, first, layer->series);
            if (isnan(bar.value))
                continue;
            /* Multiplexed shares can add up to a little more than the whole. */
            double height = fmin(STACK_HEIGHT * bar.value, room);
            room -= height;
            draw_bar(plot, bar, plot->top + room, height, ink_of(layer->node),
                     &plot->series->items[layer->series]);
        }
    }
    for (size_t i = 0; i < count; i++)
        draw_legend(plot, count - 1 - i, ink_of(layers[i].node), layers[i].node->label);
    plot->top += STACK_HEIGHT + AXIS_HEIGHT;
    return true;
}

static void draw_charts(struct plot *plot)
{
    const struct timeline *timeline = plot->timeline;
    plot->series = &timeline->slices->readings;
    plot->slices_per_bar = (timeline->count + MOST_BARS - 1) / MOST_BARS;
    plot->length_s = fmax(timeline->slices[timeline->count - 1].end_s, 1e-6);
    int levels = 0;
    while (draw_stack(plot, levels + 1))
        levels++;
    for (size_t series = 0; series < plot->series->count; series++)
        if (!levels || !topdown_node_find(plot->series->items[series].name))
            draw_rate(plot, series);
}

void timeline_plot_write(const struct timeline *timeline, const char *title, struct text *out)
{
    struct plot plot = {.timeline = timeline, .top = TITLE_HEIGHT};
    text_append(&plot.body, "<g font-size='15' font-weight='bold'>");
    draw_text(&plot, LEFT, TITLE_HEIGHT / 2.0 + 4, "start", title);
    text_append(&plot.body, "</g>\n");
    if (timeline->count)
        draw_charts(&plot);
    text_printf(out,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                "viewBox='0 0 %d %d' font-family='sans-serif' font-size='12' fill='#222' "
                "shape-rendering='crispEdges'>\n"
                "<rect width='100%%' height='100%%' fill='#fff'/>\n%s</svg>\n",
                WIDTH, plot.top, WIDTH, plot.top, text_string(&plot.body));
    text_release(&plot.body);
}

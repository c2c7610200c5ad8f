#include "harness/report/result/timeline_plot.h"

#include <math.h>
#include <sys/param.h>

#include "core/run/topdown.h"
#include "harness/report/render/chart.h"
#include "harness/report/render/escape.h"

enum { RATE_HEIGHT = 90, STACK_HEIGHT = 180, MOST_BARS = 230 };

struct plot {
    struct chart chart;
    const struct timeline *timeline;
    const struct readings *series; /* the first slice's, for the names and units */
    size_t slices_per_bar;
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

static void draw_bar(struct plot *plot, struct bar bar, double y, double height, struct ink ink,
                     const struct reading *series)
{
    double x = chart_x(&plot->chart, bar.start_s);
    text_printf(&plot->chart.body,
                "<rect x='%.2f' y='%.2f' width='%.2f' height='%.2f' fill='%s' opacity='%.2f'>"
                "<title>",
                x, y, chart_x(&plot->chart, bar.end_s) - x, height, ink.color, ink.opacity);
    escape_xml(&plot->chart.body, series->name);
    text_printf(&plot->chart.body, ", %.3f to %.3f s: %s</title></rect>\n", bar.start_s, bar.end_s,
                isnan(bar.value) ? "not counted" : chart_figure(bar.value, series->unit).text);
}

static void draw_rate(struct plot *plot, size_t series)
{
    static const struct ink uncounted = {"#888", 0.15};
    const struct reading *event = &plot->series->items[series];
    double peak = peak_of(plot, series);
    if (isnan(peak)) {
        AUTO_FREE char *line = alloc_format("%s: not counted, because %s", event->name,
                                            event->reason ? event->reason : "no time passed");
        chart_text(&plot->chart, CHART_LEFT, plot->chart.top + CHART_LINE / 2.0, "start", line);
        plot->chart.top += CHART_LINE + CHART_LINE / 2;
        return;
    }
    AUTO_FREE char *title = alloc_format(
        "%s, %s", event->name, string_equal(event->unit, UNIT_SECONDS) ? "in CPUs" : "per second");
    double most = peak > 0 ? chart_round_up(peak) : 1;
    chart_frame(&plot->chart, title, RATE_HEIGHT, most, event->unit);
    bool has_gaps = false;
    for (size_t first = 0; first < plot->timeline->count; first += plot->slices_per_bar) {
        struct bar bar = bar_of(plot, first, series);
        bool gap = isnan(bar.value);
        double height = RATE_HEIGHT * (gap ? 1 : bar.value / most);
        draw_bar(plot, bar, plot->chart.top + RATE_HEIGHT - height, height,
                 gap ? uncounted : (struct ink){chart_color(0), 1}, event);
        has_gaps |= gap;
    }
    if (has_gaps)
        chart_legend(&plot->chart, 0, uncounted, "not counted");
    plot->chart.top += RATE_HEIGHT + CHART_AXIS_HEIGHT;
}

/* A category keeps its colour at every level, and every second part of it is paler. */
static struct ink ink_of(const struct topdown_node *node)
{
    size_t category = 0;
    size_t parts = 0;
    FOR_EACH (earlier, topdown_nodes, (size_t)(node - topdown_nodes) + 1) {
        bool begins_category = topdown_level_of(earlier->name) == 1;
        category += begins_category;
        parts = begins_category ? 0 : parts + 1;
    }
    return (struct ink){chart_color(category - 1), parts % 2 || !parts ? 1 : 0.55};
}

struct layer {
    size_t series;
    const struct topdown_node *node;
};

/* Whether the node is among the finest parts that were counted, down to `level`. */
static bool is_layer(const struct plot *plot, const struct topdown_node *node, int level)
{
    if (topdown_level_of(node->name) >= level)
        return topdown_level_of(node->name) == level;
    FOR_EACH (reading, plot->series->items, plot->series->count) {
        const struct topdown_node *other = topdown_node_find(reading->name);
        if (other && topdown_is_child(other->name, node->name))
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
            counted |= topdown_level_of(node->name) == level && !isnan(peak_of(plot, series));
        }
    }
    if (!counted)
        return false;
    AUTO_FREE char *title = alloc_format("top-down, level %d", level);
    chart_frame(&plot->chart, title, STACK_HEIGHT, 1, UNIT_FRACTION);
    for (size_t first = 0; first < plot->timeline->count; first += plot->slices_per_bar) {
        double room = STACK_HEIGHT;
        FOR_EACH (layer, layers, count) {
            struct bar bar = bar_of(plot, first, layer->series);
            if (isnan(bar.value))
                continue;
            /* Multiplexed shares can add up to a little more than the whole. */
            double height = fmin(STACK_HEIGHT * bar.value, room);
            room -= height;
            draw_bar(plot, bar, plot->chart.top + room, height, ink_of(layer->node),
                     &plot->series->items[layer->series]);
        }
    }
    for (size_t i = 0; i < count; i++)
        chart_legend(&plot->chart, count - 1 - i, ink_of(layers[i].node), layers[i].node->label);
    plot->chart.top += STACK_HEIGHT + CHART_AXIS_HEIGHT;
    return true;
}

static void draw_charts(struct plot *plot)
{
    const struct timeline *timeline = plot->timeline;
    plot->series = &timeline->slices->readings;
    plot->slices_per_bar = (timeline->count + MOST_BARS - 1) / MOST_BARS;
    plot->chart.length_s = fmax(timeline->slices[timeline->count - 1].end_s, 1e-6);
    int levels = 0;
    while (draw_stack(plot, levels + 1))
        levels++;
    for (size_t series = 0; series < plot->series->count; series++)
        if (!levels || !topdown_node_find(plot->series->items[series].name))
            draw_rate(plot, series);
}

void timeline_plot_write(const struct timeline *timeline, const char *title, struct text *out)
{
    struct plot plot = {chart_begin(title), .timeline = timeline};
    if (timeline->count)
        draw_charts(&plot);
    chart_end(&plot.chart, out);
}

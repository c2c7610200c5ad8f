/* A heap's snapshots over time, as a self-contained SVG image of stacked bands. */
#include <math.h>
#include <stdlib.h>

#include "core/run/metric.h"
#include "harness/report/profile/profile_view.h"
#include "harness/report/render/chart.h"
#include "harness/report/render/escape.h"

enum {
    HEIGHT = 320,
    LONG_NAMES_WIDTH = 200,
    NAMED_BANDS = 2 * CHART_COLORS,
    BANDS = NAMED_BANDS + 1, /* the last is all the others */
    MOST_COLUMNS = 700,
};

struct column {
    double time_s;
    double bytes[BANDS];
    double total;
};

struct band {
    size_t node;
    double weight;
};

struct plot {
    const struct profile *profile;
    struct chart chart;
    struct band *bands; /* one for each node, heaviest first */
    struct column *columns;
    size_t column_count;
    double most;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct band *a = left;
    const struct band *b = right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->node, b->node);
}

static void rank_bands(struct plot *plot)
{
    const struct profile *profile = plot->profile;
    plot->bands = alloc_zeroed(profile->node_count, sizeof *plot->bands);
    for (size_t node = 0; node < profile->node_count; node++)
        plot->bands[node].node = node;
    FOR_EACH (snapshot, profile->snapshots, profile->snapshot_count)
        if (snapshot->node != PROFILE_ROOT)
            plot->bands[snapshot->node].weight += snapshot->bytes;
    SORT(plot->bands, profile->node_count, heaviest_first);
}

static size_t band_of(const struct plot *plot, size_t node)
{
    for (size_t band = 0; band < NAMED_BANDS && band < plot->profile->node_count; band++)
        if (plot->bands[band].node == node)
            return band;
    return NAMED_BANDS;
}

static double slot_of(const struct plot *plot, const struct column *column)
{
    return floor(MOST_COLUMNS * column->time_s / plot->chart.length_s);
}

/* Of the snapshots that would share a pixel the largest stays, so the peak is always drawn. */
static void add_column(struct plot *plot, const struct column *column)
{
    struct column *last = plot->column_count ? &plot->columns[plot->column_count - 1] : NULL;
    if (!last || slot_of(plot, column) > slot_of(plot, last))
        *ARRAY_PUSH(plot->columns, plot->column_count) = *column;
    else if (column->total > last->total)
        *last = *column;
}

static void gather_columns(struct plot *plot)
{
    const struct profile *profile = plot->profile;
    struct column column = {.time_s = profile->snapshots->time_s};
    FOR_EACH (snapshot, profile->snapshots, profile->snapshot_count) {
        if (snapshot->time_s != column.time_s) {
            add_column(plot, &column);
            column = (struct column){.time_s = snapshot->time_s};
        }
        column.bytes[band_of(plot, snapshot->node)] += snapshot->bytes;
        column.total += snapshot->bytes;
    }
    add_column(plot, &column);
}

static double y_of(const struct plot *plot, double bytes)
{
    return plot->chart.top + HEIGHT * (1 - bytes / plot->most);
}

static void add_point(struct plot *plot, const struct column *column, size_t bands_below)
{
    double bytes = 0;
    FOR_EACH (band, column->bytes, bands_below)
        bytes += *band;
    text_printf(&plot->chart.body, "%.1f,%.1f ", chart_x(&plot->chart, column->time_s),
                y_of(plot, bytes));
}

static char *name_of(const struct plot *plot, size_t band)
{
    const struct profile *profile = plot->profile;
    AUTO(text) name = {0};
    size_t node = band < NAMED_BANDS ? plot->bands[band].node : PROFILE_ROOT;
    for (; node != PROFILE_ROOT; node = profile->nodes[node].parent)
        text_append_item(&name, "/", profile->functions[profile->nodes[node].function].name);
    return alloc_string(name.length ? name.data : "all others");
}

static void draw_band(struct plot *plot, size_t band, size_t legend_row)
{
    struct ink ink = {band < NAMED_BANDS ? chart_color(band) : "#999",
                      band < CHART_COLORS ? 1 : 0.5};
    struct text *body = &plot->chart.body;
    AUTO_FREE char *name = name_of(plot, band);
    text_printf(body, "<polygon fill='%s' opacity='%.2f' points='", ink.color, ink.opacity);
    FOR_EACH (column, plot->columns, plot->column_count)
        add_point(plot, column, band + 1);
    for (size_t i = plot->column_count; i-- > 0;)
        add_point(plot, &plot->columns[i], band);
    text_append(body, "'><title>");
    escape_xml(body, name);
    text_append(body, "</title></polygon>\n");
    chart_legend(&plot->chart, legend_row, ink, name);
}

static bool is_drawn(const struct plot *plot, size_t band)
{
    return band < plot->profile->node_count && plot->bands[band].weight > 0;
}

static double round_up_bytes(double bytes)
{
    double unit = pow(1024, floor(log2(bytes) / 10));
    return unit * chart_round_up(bytes / unit);
}

void heap_plot_write(const struct page *page, const struct profile_view *view)
{
    struct plot plot = {view->profile, chart_begin(view->title), .most = 1};
    plot.chart.width += LONG_NAMES_WIDTH;
    plot.chart.length_s = 1e-6;
    FOR_EACH (snapshot, view->profile->snapshots, view->profile->snapshot_count)
        plot.chart.length_s = fmax(plot.chart.length_s, snapshot->time_s);
    rank_bands(&plot);
    gather_columns(&plot);
    struct column peak = {0};
    FOR_EACH (column, plot.columns, plot.column_count)
        peak = column->total > peak.total ? *column : peak;
    plot.most = round_up_bytes(fmax(peak.total, 1));

    AUTO_FREE char *title = alloc_format("live heap; its peak is %s, at %.3g s",
                                         number_quantity(peak.total, UNIT_BYTES).text, peak.time_s);
    chart_frame(&plot.chart, title, HEIGHT, plot.most, UNIT_BYTES);
    size_t count = 0;
    while (count < BANDS && is_drawn(&plot, count))
        count++;
    for (size_t band = 0; band < count; band++)
        draw_band(&plot, band, count - 1 - band);
    plot.chart.top += HEIGHT + CHART_AXIS_HEIGHT;
    chart_end(&plot.chart, page->out);
    free(plot.bands);
    free(plot.columns);
}

#include "harness/report/result/distribution_plot.h"

#include <math.h>

#include "harness/report/render/html.h"
#include "harness/report/render/number.h"
#include "stats/summary.h"

enum {
    MOST_DOTS = 150,
    CURVE_STEPS = 80,
    FEWEST_FOR_A_CURVE = 5,
    CURVE_HEIGHT = 26,
    DOT_BAND = 12
};
/* In standard deviations. A sample further out would squeeze the rest into a line. */
static const double FAR_OUT = 6;
static const double MARGIN = 0.06;

struct axis {
    double low;
    double high;
    const char *unit; /* NULL: the values are changes */
};

static double percent_along(const struct axis *axis, double value)
{
    return 100 * fmin(fmax((value - axis->low) / (axis->high - axis->low), 0), 1);
}

static struct figure figure_on(const struct axis *axis, double value)
{
    return axis->unit ? number_quantity(value, axis->unit) : number_change(value);
}

/* It ignores NaN. */
static void axis_include(struct axis *axis, double value)
{
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

static void axis_cover(struct axis *axis, const double *values, size_t count)
{
    double median = median_of(values, count);
    double reach = count < FEWEST_FOR_A_CURVE ? 0 : FAR_OUT * robust_spread(values, count);
    size_t far = 0;
    FOR_EACH (value, values, count)
        far += fabs(*value - median) > reach;
    /* So many are a second cluster, and no accident. */
    bool all = !(reach > 0) || far > count / 8;
    FOR_EACH (value, values, count)
        if (all || fabs(*value - median) <= reach)
            axis_include(axis, *value);
}

static void axis_pad(struct axis *axis)
{
    double span = axis->high - axis->low;
    double margin = span > 0 ? MARGIN * span : axis->high != 0 ? fabs(axis->high) / 100 : 1;
    axis->low -= margin;
    axis->high += margin;
}

static void draw_curve(struct text *out, const struct axis *axis, const double *values,
                       size_t count)
{
    double step = (axis->high - axis->low) / CURVE_STEPS;
    /* Silverman's rule of thumb. */
    double width = fmax(0.9 * robust_spread(values, count) * pow((double)count, -0.2), step);
    double heights[CURVE_STEPS + 1] = {0};
    double tallest = 0;
    for (int i = 0; i <= CURVE_STEPS; i++) {
        FOR_EACH (value, values, count)
            heights[i] += exp(-0.5 * pow((axis->low + i * step - *value) / width, 2));
        tallest = fmax(tallest, heights[i]);
    }
    text_printf(out,
                "<svg y=\"2\" height=\"%d\" viewBox=\"0 0 %d 99\" preserveAspectRatio=\"none\">"
                "<path d=\"M0 99",
                CURVE_HEIGHT, CURVE_STEPS);
    for (int i = 0; tallest > 0 && i <= CURVE_STEPS; i++)
        text_printf(out, " %d %.0f", i, 99 * (1 - heights[i] / tallest));
    text_append(out, "V99z\"/></svg>");
}

static void draw_rule(struct text *out, const struct axis *axis, const char *kind, double value)
{
    double x = percent_along(axis, value);
    text_printf(out, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", kind, x, x);
}

static void draw_dots(struct text *out, const struct axis *axis, const double *values, size_t count)
{
    AUTO_FREE double *sorted = sorted_copy(values, count);
    size_t dots = count < MOST_DOTS ? count : MOST_DOTS;
    for (uint64_t i = 0; i < dots; i++) {
        double value = sorted[dots > 1 ? i * (count - 1) / (dots - 1) : 0];
        /* The golden ratio sets neighbours at different heights. */
        double y = CURVE_HEIGHT + 7 + DOT_BAND * fmod(0.5 + 0.618 * (double)i, 1);
        text_printf(out, "<circle cx=\"%.2f%%\" cy=\"%.0f\" r=\"2.5\">", percent_along(axis, value),
                    y);
        html_element(out, "title", NULL, "%s", figure_on(axis, value).text);
        text_append(out, "</circle>");
    }
}

static void begin_row(struct text *out, const char *kind, const char *name, const char *figure,
                      const char *remark)
{
    text_printf(out, "<div class=\"samples %s\"><p>", kind);
    html_element(out, "b", NULL, "%s", name);
    html_element(out, "span", "strong", " %s", figure);
    html_element(out, "span", "faint", " %s", remark);
    text_append(out, "</p><svg aria-hidden=\"true\">");
}

static void end_row(struct text *out)
{
    text_append(out, "</svg></div>\n");
}

/* The row is left open. */
static void draw_samples(struct text *out, const struct axis *axis, const char *kind,
                         const char *name, const double *values, size_t count)
{
    struct summary summary = summary_of(values, count);
    size_t outside = 0;
    FOR_EACH (value, values, count)
        outside += *value < axis->low || *value > axis->high;
    AUTO(text) remark = {0};
    text_printf(&remark, count == 1 ? "from %zu sample" : "median of %zu", count);
    if (count > MOST_DOTS)
        text_printf(&remark, ", %d drawn", MOST_DOTS);
    if (outside)
        text_printf(&remark, "; %zu off the axis, as far as %s", outside,
                    figure_on(axis, summary.max > axis->high ? summary.max : summary.min).text);
    begin_row(out, kind, name, figure_on(axis, summary.median).text, remark.data);
    if (count >= FEWEST_FOR_A_CURVE && summary.max > summary.min)
        draw_curve(out, axis, values, count);
    draw_dots(out, axis, values, count);
    draw_rule(out, axis, "median", summary.median);
}

static void draw_axis(struct text *out, const struct axis *axis)
{
    text_append(out, "<div class=\"axis\" aria-hidden=\"true\">");
    const double marks[] = {axis->low, (axis->low + axis->high) / 2, axis->high};
    bool counts = string_equal(axis->unit, UNIT_COUNT) && axis->high - axis->low > 10;
    FOR_EACH (mark, marks, COUNT_OF(marks))
        html_element(out, "span", NULL, "%s", figure_on(axis, counts ? round(*mark) : *mark).text);
    text_append(out, "</div>\n");
}

void distribution_plot_sides(struct text *out, const struct metric *base, const struct metric *head,
                             double level)
{
    struct axis axis = {INFINITY, -INFINITY, head->unit};
    axis_cover(&axis, head->samples, head->sample_count);
    if (base)
        axis_cover(&axis, base->samples, base->sample_count);
    else
        axis_include(&axis, level);
    axis_pad(&axis);
    if (base) {
        draw_samples(out, &axis, "base", "base", base->samples, base->sample_count);
        end_row(out);
    } else if (isfinite(level)) {
        begin_row(out, "base", "base", figure_on(&axis, level).text, "the level in the history");
        draw_rule(out, &axis, "median", level);
        end_row(out);
    }
    draw_samples(out, &axis, "head", base || isfinite(level) ? "head" : "", head->samples,
                 head->sample_count);
    end_row(out);
    draw_axis(out, &axis);
}

static double signed_threshold(const struct comparison *comparison, const struct metric *head)
{
    if (!comparison->gated)
        return NAN;
    return head->higher_is_better ? -comparison->threshold : comparison->threshold;
}

void distribution_plot_rounds(struct text *out, const struct metric *base,
                              const struct metric *head, const struct comparison *comparison)
{
    size_t count = head->sample_count;
    if (base->sample_count != count || count < 2)
        return;
    AUTO_FREE double *changes = alloc_zeroed(count, sizeof *changes);
    bool varies = false;
    for (size_t i = 0; i < count; i++) {
        changes[i] = head->samples[i] / base->samples[i] - 1;
        varies |= changes[i] != changes[0];
        if (!(base->samples[i] > 0 && isfinite(changes[i])))
            return;
    }
    if (!varies)
        return;
    struct axis axis = {0, 0, NULL};
    double threshold = signed_threshold(comparison, head);
    axis_cover(&axis, changes, count);
    axis_include(&axis, threshold);
    axis_pad(&axis);
    draw_samples(out, &axis, "rounds", "round by round", changes, count);
    draw_rule(out, &axis, "zero", 0);
    if (isfinite(threshold))
        draw_rule(out, &axis, "threshold", threshold);
    end_row(out);
    draw_axis(out, &axis);
}

void distribution_plot_interval(struct text *out, const struct comparison *comparison, double reach)
{
    if (!isfinite(comparison->change))
        return;
    struct axis axis = {-reach, reach, NULL};
    text_append(out, "<svg class=\"interval\" aria-hidden=\"true\">");
    if (comparison->gated && isfinite(comparison->threshold)) {
        double left = percent_along(&axis, -comparison->threshold);
        text_printf(out, "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>", left,
                    100 - 2 * left);
    }
    draw_rule(out, &axis, "zero", 0);
    if (isfinite(comparison->low) && isfinite(comparison->high))
        text_printf(out,
                    "<line class=\"range\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                    percent_along(&axis, comparison->low), percent_along(&axis, comparison->high));
    text_printf(out, "<circle cx=\"%.2f%%\" cy=\"50%%\" r=\"3.5\"/></svg>",
                percent_along(&axis, comparison->change));
}

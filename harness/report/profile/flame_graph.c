/* A flame graph as one SVG file: a whole picture without scripts, and with them, zoom and search.
 * It hangs from its root, so that the first screen of a deep one is not empty.
 */
#include <math.h>
#include <string.h>

#include "harness/report/profile/call_tree.h"
#include "harness/report/profile/profile_view.h"
#include "harness/report/render/escape.h"
#include "harness/report/render/number.h"

extern const char embedded_flame_graph_css[], embedded_flame_graph_js[];

/* The script takes its sizes from the picture, but for the margin. */
enum { WIDTH = 1200, MARGIN = 10, ROW = 17, HEADER = 56, MOST_ROWS = 1000, MOST_TIP = 2000 };
static const double CHARACTER_WIDTH = 7.3;
static const double LEAST_SHARE = 1e-4;

struct graph {
    struct text *out;
    const struct profile_view *view;
    struct call_tree tree;
    size_t top;
    size_t rows;
    double strongest;           /* change of any frame's own cost */
    struct string_list certain; /* the functions whose change is more than noise */
    bool omits;
};

static void graph_release(struct graph *graph)
{
    call_tree_release(&graph->tree);
    string_list_release(&graph->certain);
}

static bool is_drawn(const struct graph *graph, const struct call_frame *frame)
{
    return frame->width > 0 && frame->width / graph->tree.root.width >= LEAST_SHARE &&
           frame->depth + 1 < MOST_ROWS;
}

static void survey(struct graph *graph)
{
    graph->rows = 1;
    FOR_EACH (frame, graph->tree.frames, graph->tree.frame_count) {
        graph->omits |= frame->width > 0 && !is_drawn(graph, frame);
        if (is_drawn(graph, frame) && frame->depth + 2 > graph->rows)
            graph->rows = frame->depth + 2;
        graph->strongest = fmax(graph->strongest, fabs(frame->self - frame->base_self));
    }
    const struct explanation *explanation = graph->view->explanation;
    for (size_t i = 0; explanation && i < explanation->change_count; i++)
        if (explanation->changes[i].certain)
            string_list_add(&graph->certain, explanation->changes[i].function);
    string_list_sort_unique(&graph->certain);
}

/* At most `most` characters, of which the last is an ellipsis if there were more. */
static void append_clipped(struct text *out, const char *string, size_t most)
{
    AUTO(text) shown = {0};
    escape_line(&shown, string);
    size_t characters = 0;
    size_t cut = 0;
    for (size_t i = 0; i < shown.length; i++)
        if ((shown.data[i] & 0xc0) != 0x80 && ++characters == most)
            cut = i;
    if (characters > most) {
        text_truncate(&shown, cut);
        text_append(&shown, "…");
    }
    escape_xml(out, text_string(&shown));
}

static uint32_t hash_of(const char *string)
{
    uint32_t hash = 2166136261U;
    for (; *string; string++)
        hash = (hash ^ (unsigned char)*string) * 16777619U;
    return hash ^ hash >> 15;
}

/* A name has one colour in every graph. Libraries are yellow, and the kernel is green. */
static void append_warm_color(struct text *out, const struct call_frame *frame)
{
    uint32_t hash = hash_of(frame->name);
    unsigned first = hash & 31;
    unsigned second = (hash >> 5 & 31) * 2;
    if (strstr(frame->module, "kernel"))
        text_printf(out, "#%02x%02x%02x", 140 + first, 205, 110 + second);
    else if (strstr(frame->module, ".so"))
        text_printf(out, "#%02x%02x%02x", 240, 195 + first, 70 + second);
    else
        text_printf(out, "#%02x%02x%02x", 250, 120 + second, 65 + first);
}

static void append_change_color(const struct graph *graph, const struct call_frame *frame)
{
    static const double neutral[] = {226, 226, 226};
    static const double red[] = {255, 84, 72};
    static const double blue[] = {80, 145, 255};
    double change = frame->self - frame->base_self;
    double strength = graph->strongest > 0 ? fabs(change) / graph->strongest : 0;
    bool certain = change != 0 && string_list_find_sorted(&graph->certain, frame->name);
    strength = certain ? 0.35 + 0.65 * strength : 0.15 * strength;
    text_append_char(graph->out, '#');
    for (size_t i = 0; i < COUNT_OF(neutral); i++)
        text_printf(
            graph->out, "%02x",
            (unsigned)(neutral[i] + strength * ((change > 0 ? red : blue)[i] - neutral[i])));
}

static void append_costs(const struct graph *graph, const struct call_frame *frame)
{
    const char *unit = graph->view->profile->unit;
    const struct call_frame *root = &graph->tree.root;
    AUTO(text) costs = {0};
    if (graph->view->base)
        text_printf(&costs, "%s → %s (%s of the whole); self %s",
                    number_quantity(frame->base_total, unit).text,
                    number_quantity(frame->total, unit).text,
                    number_change((frame->total - frame->base_total) / root->base_total).text,
                    number_delta(frame->self - frame->base_self, unit).text);
    else
        text_printf(&costs, "%s (%.2f%%); self %s", number_quantity(frame->total, unit).text,
                    100 * frame->total / root->total, number_quantity(frame->self, unit).text);
    if (*frame->module)
        text_printf(&costs, "; in %s", frame->module);
    escape_xml(graph->out, costs.data);
}

/* A frame's title is its name, and on a second line its costs. */
static void draw_frame(const struct graph *graph, const struct call_frame *frame, size_t row)
{
    struct text *out = graph->out;
    double left = frame->left / graph->tree.root.width;
    double share = frame->width / graph->tree.root.width;
    double x = MARGIN + left * (WIDTH - 2 * MARGIN);
    double width = share * (WIDTH - 2 * MARGIN);
    size_t y = graph->top + row * ROW;
    text_printf(out, "<g data-left=\"%.9f\" data-share=\"%.9f\"", left, share);
    if (graph->view->base)
        text_printf(out, " data-base=\"%.6f\" data-head=\"%.6f\"",
                    frame->base_total > 0 ? frame->base_total / graph->tree.root.base_total : 0,
                    frame->total > 0 ? frame->total / graph->tree.root.total : 0);
    text_append(out, "><title>");
    append_clipped(out, frame->name, MOST_TIP);
    text_append_char(out, '\n');
    append_costs(graph, frame);
    text_printf(out, "</title><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"", x,
                y, width, ROW - 1);
    if (graph->view->base)
        append_change_color(graph, frame);
    else
        append_warm_color(out, frame);
    text_append(out, "\"/>");
    double room = (width - 5) / CHARACTER_WIDTH;
    if (room >= 3) {
        text_printf(out, "<text x=\"%.2f\" y=\"%zu\">", x + 3, y + 12);
        append_clipped(out, frame->name, (size_t)room);
        text_append(out, "</text>");
    }
    text_append(out, "</g>\n");
}

static void draw_line(struct text *out, const char *attributes, size_t y, const char *line,
                      size_t most)
{
    text_printf(out, "<text %s x=\"%d\" y=\"%zu\">", attributes, MARGIN, y);
    append_clipped(out, line, most);
    text_append(out, "</text>\n");
}

/* The script puts text that wraps in its place. */
static void draw_header(const struct graph *graph, const struct string_list *notes)
{
    AUTO_FREE char *summary = profile_summary(graph->view);
    text_append(graph->out, "<g id=\"still\">\n");
    draw_line(graph->out, "class=\"title\"", 24, graph->view->title, 80);
    draw_line(graph->out, "class=\"note\"", 46, summary, MOST_TIP);
    for (size_t i = 0; i < notes->count; i++)
        draw_line(graph->out, "class=\"note\"", HEADER + 8 + i * ROW, notes->items[i], MOST_TIP);
    text_append(graph->out, "</g>\n");
}

static void list_notes(const struct graph *graph, struct string_list *notes)
{
    const struct profile_view *view = graph->view;
    if (view->base)
        string_list_add(notes, "Red: its own cost rose. Blue: it fell. Grey or pale: within noise. "
                               "Each stack is as wide as the greater of its two sides.");
    if (graph->omits)
        string_list_printf(notes,
                           "Frames under %g%% of the whole, or over %d deep, are "
                           "neither drawn nor searched.",
                           100 * LEAST_SHARE, MOST_ROWS);
    const struct caveats *caveats =
        view->explanation ? &view->explanation->caveats : &view->profile->caveats;
    FOR_EACH (caveat, caveats->items, caveats->count)
        string_list_add(notes, caveat->message);
}

void flame_graph_write(const struct page *page, const struct profile_view *view)
{
    struct text *out = page->out;
    AUTO(graph) graph = {.out = out, .view = view};
    call_tree_init(&graph.tree, view);
    survey(&graph);
    AUTO(string_list) notes = {0};
    list_notes(&graph, &notes);
    graph.top = HEADER + notes.count * ROW;
    size_t height = graph.top + graph.rows * ROW + MARGIN;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
                "viewBox=\"0 0 %d %zu\">\n<title>",
                WIDTH, height, WIDTH, height);
    escape_xml(out, view->title);
    text_printf(out,
                "</title>\n<style><![CDATA[\n%s]]></style>\n"
                "<rect id=\"paper\" width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                "<g id=\"frames\">\n",
                embedded_flame_graph_css);
    if (graph.tree.root.width > 0)
        draw_frame(&graph, &graph.tree.root, 0);
    FOR_EACH (frame, graph.tree.frames, graph.tree.frame_count)
        if (is_drawn(&graph, frame))
            draw_frame(&graph, frame, frame->depth + 1);
    text_append(out, "</g>\n");
    draw_header(&graph, &notes);
    text_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", embedded_flame_graph_js);
}

#include "harness/report/result/result_html.h"

#include <math.h>
#include <string.h>

#include "harness/report/render/escape.h"
#include "harness/report/render/html.h"
#include "harness/report/result/benchmark_html.h"
#include "harness/report/result/brief_page.h"
#include "harness/report/result/distribution_plot.h"
#include "harness/report/result/ranking_page.h"
#include "harness/report/result/sharded_view.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/verdict_page.h"
#include "harness/report/result/wording.h"

extern const char embedded_result_css[], embedded_result_js[];

enum { MOST_CARDS = 100 };
/* The table's intervals share an axis. A change beyond this is at its edge. */
static const double MOST_REACH = 0.5;

/* The benchmarks that have a card, by their worst comparison. */
struct cards {
    const struct comparison *worst[MOST_CARDS];
    size_t count;
    bool omits;
};

static size_t card_of(const struct cards *cards, const struct comparison *row)
{
    size_t card = 0;
    while (card < cards->count && !string_equal(cards->worst[card]->benchmark, row->benchmark))
        card++;
    return card;
}

static void choose_cards(struct cards *cards, const struct comparisons *comparisons)
{
    FOR_EACH (row, comparisons->items, comparisons->count) {
        size_t card = card_of(cards, row);
        if (card == MOST_CARDS)
            cards->omits = true;
        else if (card == cards->count)
            cards->worst[cards->count++] = row;
    }
}

static void put_row(struct text *out, const struct cards *cards, const struct comparison *row,
                    double reach)
{
    size_t card = card_of(cards, row);
    const char *tone = tone_names[comparison_tone(row)];
    text_append(out, "<tr><td class=\"name\"><a");
    if (card < cards->count)
        text_printf(out, " href=\"#benchmark-%zu\"", card + 1);
    text_append_char(out, '>');
    escape_xml(out, row->benchmark);
    text_append(out, "</a></td>");
    html_element(out, "td", "metric", "%s", row->metric);
    html_element(out, "td", "figure base", "%s", number_quantity(row->base, row->unit).text);
    html_element(out, "td", "figure head", "%s", number_quantity(row->head, row->unit).text);
    text_append(out, "<td class=\"figure change\">");
    html_element(out, "b", tone, "%s", wording_change(row).text);
    text_printf(out, "</td><td class=\"plot %s\">", tone);
    distribution_plot_interval(out, row, reach);
    text_append(out, "</td><td class=\"figure bounds faint\">");
    if (isfinite(row->low))
        text_append(out, wording_interval(row->low, row->high).text);
    text_append(out, "</td><td class=\"verdict\">");
    comparison_html_badge(out, row);
    text_append(out, "</td></tr>\n");
}

static void put_table(const struct page *page, const struct result *result,
                      const struct cards *cards)
{
    const struct comparisons *comparisons = &result->comparisons;
    double reach = 0.01;
    FOR_EACH (row, comparisons->items, comparisons->count)
        if (row->gated)
            reach = fmax(fmax(reach, row->primary ? 2 * row->threshold : 0),
                         fmax(fabs(row->low), fabs(row->high)));
    text_append(page->out,
                "<section class=\"card scroller\"><table id=\"verdicts\">\n<tr><th>benchmark</th>"
                "<th>metric</th><th class=\"figure\">base</th><th class=\"figure\">head</th>"
                "<th class=\"figure\">change</th><th class=\"figure\" colspan=\"2\">95% interval"
                "</th><th>verdict</th></tr>\n");
    AUTO_FREE bool *follows = brief_open_followers(result);
    FOR_EACH (row, comparisons->items, comparisons->count)
        if (page->verbose ||
            (comparison_is_notable(result, row) && !follows[row - comparisons->items]))
            put_row(page->out, cards, row, fmin(1.1 * reach, MOST_REACH));
    text_append(page->out,
                "</table><p class=\"faint\">Where the sides ran in pairs, the head's value is the "
                "base's median with the change applied. Its own median, below, has noise that "
                "pairing cancels.</p></section>\n");
}

static void put_cards(const struct page *page, const struct result *result,
                      const struct cards *cards)
{
    for (size_t i = 0; i < cards->count; i++) {
        text_printf(page->out, "<section class=\"card\" id=\"benchmark-%zu\"><h2>", i + 1);
        escape_xml(page->out, cards->worst[i]->benchmark);
        text_append(page->out, "</h2>\n");
        benchmark_html_judged(page, result, cards->worst[i]);
        text_append(page->out, "</section>\n");
    }
    if (cards->omits)
        page_item(page, TONE_DOUBTFUL,
                  "Only the %d worst benchmarks are drawn. The table has them all, and --filter "
                  "chooses others.",
                  MOST_CARDS);
}

static void begin_page(struct text *out, const char *title, enum tone tone)
{
    html_begin(out, title, embedded_result_css);
    text_printf(out, "<header class=\"banner %s\">", tone_names[tone]);
    /* A verdict is set apart from its causes. */
    int lead = (int)strcspn(title, ":");
    text_append(out, "<h1>");
    html_element(out, "span", "lead", "%.*s", lead, title);
    html_element(out, "span", "rest", "%s", title + lead);
    text_append(out, "</h1><button id=\"theme\" hidden></button></header>\n<main>\n");
}

static void put_judged(const struct page *page, const struct result *result)
{
    AUTO_FREE char *headline = wording_headline(result);
    begin_page(page->out, headline, verdict_tone(result_verdict(result)));
    text_append(page->out, "<div id=\"sides\">");
    verdict_sides(page, result);
    text_append(page->out, "</div>\n");
    if (result->rankings.count) {
        text_append(page->out, "<section class=\"card\" id=\"ranking\">");
        ranking_page(page, &result->rankings, SIZE_MAX);
        text_append(page->out, "</section>\n");
    }
    struct cards cards = {0};
    choose_cards(&cards, &result->comparisons);
    if (cards.count)
        put_table(page, result, &cards);
    suite_mean_page(page, result);
    put_cards(page, result, &cards);
}

static void put_measured(const struct page *page, const struct run *run)
{
    AUTO_FREE char *title =
        alloc_format("measured: %s", run->benchmark_count ? run->benchmarks->command : "nothing");
    begin_page(page->out, title, TONE_PLAIN);
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        text_append(page->out, "<section class=\"card\">");
        benchmark_html_samples(page, benchmark);
        text_append(page->out, "</section>\n");
    }
}

void result_html(const struct page *page, const struct result *result, const char *plain)
{
    bool judged = result->kind == RESULT_RUN || result->kind == RESULT_COMPARE;
    if (judged) {
        AUTO(sharded_view) view = {0};
        put_judged(page, sharded_view_of(&view, result));
    } else if (result->kind == RESULT_STAT) {
        put_measured(page, result_head(result));
    } else {
        begin_page(page->out, "history", TONE_PLAIN);
        page_item(page, TONE_PLAIN, "For charts, use `benchreg report -o FILE.html`.");
    }
    text_printf(page->out, "<details class=\"card\"%s><summary>As text</summary>",
                judged && result->comparisons.count ? "" : " open");
    html_preformatted(page->out, plain);
    text_append(page->out, "</details>\n</main>\n<footer>");
    if (judged)
        text_append(
            page->out,
            "A dot is one sample, and the solid line is their median. Round by round, each "
            "dot is a head against the base that ran with it, which cancels most of the "
            "machine's noise; the dashed line is the threshold. In the table, the grey band "
            "is the threshold. ");
    text_append(page->out, "Made by benchreg " BENCHREG_VERSION ".</footer>\n");
    html_script(page->out, embedded_result_js);
    html_end(page->out);
}

#include "harness/report/result/suite_mean_page.h"

#include <math.h>

#include "harness/report/result/wording.h"

enum { MOST_LINES = 20, MOST_NAMED = 2 };

struct findings suite_means_shown(const struct result *result, bool ungated_too)
{
    struct findings shown = {0};
    for (int deciding = 1; deciding >= 0; deciding--)
        FOR_EACH (mean, result->summary.items, result->summary.count)
            if (mean->decides == deciding && mean->evidence > 1 &&
                (mean->primary || ((mean->gated || ungated_too) && comparison_has_moved(mean))))
                *ARRAY_PUSH(shown.items, shown.count) = *mean;
    return shown;
}

char *suite_mean_subject(const struct result *result, const struct comparison *mean)
{
    struct text subject = {0};
    text_append(&subject, mean->metric);
    if (mean->side && result->joined_heads.count)
        text_printf(&subject, " of %s", mean->side);
    if (mean->machine)
        text_printf(&subject, " on %s", mean->machine);
    return text_take(&subject);
}

char *suite_mean_figures(const struct comparison *mean)
{
    struct text line = {0};
    text_append(&line, number_change(mean->change).text);
    if (mean->low < mean->high)
        text_printf(&line, " (%s)", wording_interval(mean->low, mean->high).text);
    text_printf(&line, " over %zu benchmarks, ", mean->evidence);
    if (!mean->gated)
        text_append(&line, "not gated");
    else if (mean->verdict == VERDICT_INCONCLUSIVE)
        text_append(&line, isnan(mean->low)                  ? "with too few rounds to tell"
                           : mean->low > 0 || mean->high < 0 ? "not sure enough to count"
                                                             : "no sure change");
    else
        text_append(&line, wording_verdict(mean).text);
    return text_take(&line);
}

/* The benchmarks that have its metric and are no part of it. */
static char *left_out_of(const struct result *result, const struct comparison *mean)
{
    AUTO(text) names = {0};
    size_t count = 0;
    FOR_EACH (row, result->comparisons.items, result->comparisons.count)
        if (!row->term.mean && string_equal(row->metric, mean->metric) &&
            string_equal(string_or_empty(row->side), string_or_empty(mean->side)) &&
            (!mean->machine || string_equal(row->machine, mean->machine)) && count++ < MOST_NAMED)
            text_append_item(&names, ", ", row->benchmark);
    if (count > MOST_NAMED)
        text_printf(&names, " and %zu more", count - MOST_NAMED);
    return alloc_format("%s%s", count ? "; it leaves out " : "", text_string(&names));
}

void suite_mean_page(const struct page *page, const struct result *result)
{
    AUTO(findings) shown = suite_means_shown(result, page->verbose);
    size_t count = page->verbose || shown.count < MOST_LINES ? shown.count : MOST_LINES;
    if (count)
        page_gap(page);
    FOR_EACH (mean, shown.items, count) {
        AUTO_FREE char *subject = suite_mean_subject(result, mean);
        AUTO_FREE char *figures = suite_mean_figures(mean);
        AUTO_FREE char *left_out = left_out_of(result, mean);
        page_item(page, mean->decides ? TONE_BAD : TONE_PLAIN, "geometric mean of %s: %s%s%s%s",
                  subject, figures, mean->accepted ? ": " : "", string_or_empty(mean->accepted),
                  left_out);
    }
    if (count < shown.count)
        page_item(page, TONE_FAINT, "and %zu more means, which JSON has", shown.count - count);
}

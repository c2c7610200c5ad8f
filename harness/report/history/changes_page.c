#include "harness/report/history/changes_page.h"

#include "harness/report/profile/cause_text.h"
#include "harness/report/result/default_metrics.h"
#include "harness/report/result/wording.h"

enum { MOST_SLIGHT_SHOWN = 10 };

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static enum tone tone_of(const struct step *step)
{
    if (step_alerts(step))
        return step->verdict == VERDICT_REGRESSION ? TONE_BAD : TONE_GOOD;
    return step->provisional && !step->refuted && !step->accepted ? TONE_DOUBTFUL : TONE_FAINT;
}

static bool is_of_lesser_metric(const struct step *step)
{
    return !step->gated && metric_shown(NULL, step->metric) != SHOWN_BY_DEFAULT;
}

/* A column that would say the same in every row is left empty, and so left out. */
struct layout {
    bool suites;
    bool machines;
};

static struct layout layout_of(const struct steps *steps)
{
    struct layout layout = {false, false};
    FOR_EACH (step, steps->items, steps->count) {
        layout.suites |= !string_equal(step->suite, steps->items->suite);
        layout.machines |= !string_equal(step->machine, steps->items->machine);
    }
    return layout;
}

static void add_row(struct table *table, struct layout layout, const struct step *step)
{
    enum tone tone = tone_of(step) == TONE_FAINT ? TONE_FAINT : TONE_PLAIN;
    TABLE_CELLS(table, tone, layout.suites ? step->suite : "", layout.machines ? step->machine : "",
                step->benchmark, step->metric, number_quantity(step->before, step->unit).text,
                number_quantity(step->after, step->unit).text);
    table_cell(table, tone_of(step), "%s",
               wording_size(step->change, step->delta, step->unit, true).text);
    table_cell(table, tone, "%s", wording_interval(step->low, step->high).text);
    table_cell(table, tone_of(step), "%s", wording_step_verdict(step).text);
    table_cell(table, tone, "%s", wording_commit(step->commit).text);
    if (step->suspects > 1)
        table_cell(table, tone, "%s..%s (%zu)", wording_commit(step->good).text,
                   wording_commit(step->bad).text, step->suspects);
    else
        table_cell(table, tone, "%s", "");
    table_cell(table, TONE_FAINT, "%s",
               wording_subject(step->kind == STEP_SUDDEN ? step->subject : NULL).text);
}

/* Metrics that share an explanation have the same words, which are said once. */
static void put_causes(const struct page *page, const struct steps *steps)
{
    AUTO(intern_table) said = {0};
    size_t count = 0;
    FOR_EACH (step, steps->items, steps->count) {
        AUTO_FREE char *why = causes_words(&step->causes);
        if (!why || intern_add(&said, TUPLE(step->benchmark, step->commit, why)) < count)
            continue;
        count++;
        page_item(page, TONE_PLAIN, "%s: %s at %s: %s", step->benchmark, step->metric,
                  wording_commit(step->commit).text, why);
    }
}

void changes_table(const struct page *page, const struct steps *steps)
{
    struct layout layout = layout_of(steps);
    if (steps->count && !layout.suites && !layout.machines) {
        page_gap(page);
        AUTO_FREE char *suite = wording_suite(steps->items->suite, page->project);
        page_span(page, TONE_STRONG, "%s on %s", suite, steps->items->machine);
    }
    AUTO(table) table = table_with_columns("suite,machine,benchmark,metric,before,after,change,"
                                           "95% interval,verdict,commit,range,subject",
                                           "llllrrrrllll");
    FOR_EACH (step, steps->items, steps->count)
        add_row(&table, layout, step);
    page_table(page, &table);
    put_causes(page, steps);
    FOR_EACH (step, steps->items, steps->count)
        if (step->accepted)
            page_item(page, TONE_PLAIN, "%s: %s at %s: accepted: %s", step->benchmark, step->metric,
                      wording_commit(step->commit).text, step->accepted);
}

/* Each kind of advice once, for the worst step that it suits. */
static void advise(const struct page *page, const struct steps *shown)
{
    const struct step *provisional = NULL;
    bool refuted = false;
    bool layout = false;
    const struct step *vague = NULL;
    const struct step *worst = NULL;
    FOR_EACH (step, shown->items, shown->count) {
        bool open = step_alerts(step) && step->verdict == VERDICT_REGRESSION;
        worst = !worst && open ? step : worst;
        vague = !vague && open && step->kind == STEP_SUDDEN && step->suspects > 1 ? step : vague;
        refuted |= step->refuted && !step->is_layout;
        layout |= step->is_layout;
        if (!provisional && step->provisional && !step->refuted && !step->accepted)
            provisional = step;
    }
    if (provisional)
        page_item(
            page, TONE_FAINT,
            "provisional: too fresh to be sure; more runs settle it, or: benchreg compare %s %s",
            wording_commit(provisional->good).text, wording_commit(provisional->bad).text);
    if (refuted)
        page_item(
            page, TONE_FAINT,
            "refuted: measured side by side, the commits do not differ so; the machine moved");
    if (layout)
        page_item(
            page, TONE_FAINT,
            "code layout: the binaries as built differ so, but only by where their code lies");
    if (vague)
        page_item(page, TONE_FAINT, "to find the commit in a range: benchreg bisect %s %s",
                  wording_commit(vague->good).text, wording_commit(vague->bad).text);
    if (worst)
        page_item(page, TONE_FAINT,
                  "if one is intended: benchreg accept %s [BENCHMARK] --reason TEXT",
                  wording_commit(worst->kind == STEP_CREEP ? worst->bad : worst->commit).text);
}

static void put_headline(const struct page *page, const struct steps *steps)
{
    if (!steps->searched) {
        page_heading(page, TONE_DOUBTFUL,
                     "nothing to search: no stored run of a commit has such a series");
        return;
    }
    size_t regressions = 0;
    size_t improvements = 0;
    size_t provisional = 0;
    size_t accepted = 0;
    FOR_EACH (step, steps->items, steps->count) {
        regressions += step_alerts(step) && step->verdict == VERDICT_REGRESSION;
        improvements += step_alerts(step) && step->verdict == VERDICT_IMPROVEMENT;
        provisional += step->gated && step->matters && tone_of(step) == TONE_DOUBTFUL;
        accepted += step->accepted && step->matters;
    }
    AUTO(text) line = {0};
    if (!steps->count)
        text_append(&line, "no step");
    else
        text_printf(&line, "%zu regression%s, %zu improvement%s", regressions, plural(regressions),
                    improvements, plural(improvements));
    if (provisional)
        text_printf(&line, ", %zu provisional", provisional);
    if (accepted)
        text_printf(&line, ", %zu accepted", accepted);
    text_printf(&line, " in %zu series", steps->searched);
    if (steps->too_short)
        text_printf(&line, ", of which %zu %s too short to tell", steps->too_short,
                    steps->too_short == 1 ? "is" : "are");
    page_heading(page, regressions ? TONE_BAD : TONE_STRONG, "%s", line.data);
}

void changes_page(const struct page *page, const struct steps *steps)
{
    size_t slight = 0;
    FOR_EACH (step, steps->items, steps->count)
        slight += !step->matters && !is_of_lesser_metric(step);
    AUTO_FREE struct step *borrowed = alloc_zeroed(steps->count + 1, sizeof *borrowed);
    struct steps shown = {.items = borrowed};
    FOR_EACH (step, steps->items, steps->count)
        if (page->verbose ||
            (!is_of_lesser_metric(step) && (step->matters || slight <= MOST_SLIGHT_SHOWN)))
            shown.items[shown.count++] = *step;

    /* A comment is read from the top, and a terminal from the bottom. */
    if (page->markdown)
        put_headline(page, steps);
    changes_table(page, &shown);
    if (shown.count < steps->count)
        page_item(page, TONE_FAINT,
                  "%zu more, within the threshold or in lesser metrics; -v shows all",
                  steps->count - shown.count);
    advise(page, &shown);
    if (!page->markdown)
        put_headline(page, steps);
}

void acceptances_page(const struct page *page, const struct acceptances *acceptances)
{
    AUTO(table) table =
        table_with_columns("commit,suite,machine,benchmark,metric,reason", "llllll");
    size_t count = 0;
    FOR_EACH (it, acceptances->items, acceptances->count) {
        if (!it->reason)
            continue;
        TABLE_CELLS(&table, TONE_PLAIN, wording_commit(it->commit).text, it->suite, it->machine,
                    it->benchmark, it->metric, it->reason);
        count++;
    }
    page_table(page, &table);
    if (!count)
        page_span(page, TONE_PLAIN, "nothing is accepted");
}

#include "harness/report/history/bisect_page.h"

#include <math.h>
#include <string.h>

#include "harness/report/profile/explanation_page.h"
#include "harness/report/result/brief_page.h"
#include "harness/report/result/document.h"
#include "harness/report/result/wording.h"

enum { MOST_SUSPECTS_SHOWN = 20 };

static bool follows_a_failure(const struct bisect_result *bisected)
{
    return bisected->followed && bisected->followed->verdict == VERDICT_FAILED;
}

/* Across the suspects if that was confirmed, else across the whole. May be NULL. */
static const struct comparison *found_change(const struct bisect_result *bisected)
{
    const struct comparison *confirmed =
        bisected->followed
            ? comparisons_find(&bisected->confirmation.comparisons, bisected->followed->metric)
            : NULL;
    return confirmed ? confirmed : bisected->followed;
}

static void describe_change(struct text *line, const struct comparison *comparison)
{
    if (comparison->verdict == VERDICT_FAILED) {
        text_printf(line, "%s fails", comparison->benchmark);
        return;
    }
    text_printf(line, "%s %s %s", comparison->benchmark, comparison->metric,
                wording_change(comparison).text);
    if (comparison->low < comparison->high)
        text_printf(line, " (%s)", wording_interval(comparison->low, comparison->high).text);
}

char *bisect_headline(const struct bisect_result *bisected)
{
    AUTO(text) line = {0};
    const char *last = bisect_last_suspect(bisected);
    size_t count = bisected->suspects.count;
    switch (bisected->end) {
    case BISECT_CULPRIT:
        text_printf(&line, "culprit: %.10s: ", last);
        break;
    case BISECT_HIDDEN:
        text_printf(&line, "one of the %zu commits of %.10s..%.10s: ", count, bisected->after,
                    last);
        break;
    case BISECT_SPREAD:
        text_printf(&line,
                    "no single culprit, but many small changes in %.10s..%.10s: ", bisected->after,
                    last);
        break;
    case BISECT_UNDECIDED:
        text_printf(&line, "no culprit was confirmed in %.10s..%.10s: ", bisected->after, last);
        break;
    case BISECT_NO_DIFFERENCE:
        return alloc_string("no real difference of the kind sought, so there is no culprit");
    case BISECT_INCONCLUSIVE:
        return alloc_string(
            "inconclusive: no real difference could be shown, so there is no culprit");
    default:
        return alloc_string("failed: the two commits cannot be compared");
    }
    describe_change(&line, found_change(bisected));
    return text_take(&line);
}

static bool is_followed(const struct bisect_result *bisected, const struct comparison *row)
{
    return bisected->followed && string_equal(row->benchmark, bisected->followed->benchmark) &&
           string_equal(row->metric, bisected->followed->metric);
}

static struct findings rows_of_ends(const struct page *page, const struct bisect_result *bisected,
                                    size_t *left_out)
{
    struct findings shown = {0};
    const struct comparisons *rows = &bisected->ends.comparisons;
    if (!page->verbose && !page->markdown)
        shown = brief_rows(&bisected->ends, left_out);
    else
        FOR_EACH (row, rows->items, rows->count)
            if (row->gated || page->verbose)
                *ARRAY_PUSH(shown.items, shown.count) = *row;
    bool lacks_followed = bisected->followed;
    FOR_EACH (row, shown.items, shown.count)
        lacks_followed &= !is_followed(bisected, row);
    if (lacks_followed)
        *ARRAY_PUSH(shown.items, shown.count) = *bisected->followed;
    return shown;
}

static void put_ends(const struct page *page, const struct bisect_result *bisected)
{
    const struct run *bad = result_head(&bisected->ends);
    if (!bad)
        return;
    const struct run *good = result_base(&bisected->ends);
    AUTO_FREE char *suite = wording_suite(bad->suite, page->project);
    page_title(page, "%s on %s, over %zu commit%s", suite, bad->machine.name, bisected->commits,
               bisected->commits == 1 ? "" : "s");
    page_short_item(page, TONE_PLAIN, "good  %.10s  %s", good->commit, good->subject);
    page_short_item(page, TONE_PLAIN, "bad   %.10s  %s", bad->commit, bad->subject);
    AUTO(table) table =
        table_with_columns("benchmark,metric,good,bad,change,verdict,note", "wwrrrll");
    size_t left_out = 0;
    AUTO(findings) shown = rows_of_ends(page, bisected, &left_out);
    FOR_EACH (row, shown.items, shown.count) {
        bool followed = is_followed(bisected, row);
        enum tone tone = followed ? TONE_STRONG : TONE_PLAIN;
        TABLE_CELLS(&table, tone, row->benchmark, row->metric,
                    number_quantity(row->base, row->unit).text,
                    number_quantity(row->head, row->unit).text, wording_change(row).text);
        table_cell(&table, tone, "%s%s", (followed ? wording_verdict : wording_standing)(row).text,
                   wording_grounds(row).text);
        table_cell(&table, tone, "%s", followed ? "followed" : "");
    }
    page_table(page, &table);
    brief_count(page, &shown, left_out);
}

static void add_outcome_cell(struct table *table, const struct bisect_result *bisected,
                             const struct bisect_comparison *probe)
{
    if (probe->skipped)
        table_cell(table, TONE_DOUBTFUL, "skipped%s",
                   string_equal(probe->skipped, probe->base) ? " the base" : "");
    else if (follows_a_failure(bisected))
        table_cell(table, TONE_PLAIN, "%s", probe->failure ? "fails" : "works");
    else
        table_cell(table, TONE_PLAIN, "%s",
                   wording_size(probe->change, probe->delta, bisected->followed->unit,
                                bisected->followed->exact)
                       .text);
}

static void put_probes(const struct page *page, const struct bisect_result *bisected)
{
    AUTO(table) table =
        table_with_columns("step,base,head,change,95% interval,rounds,subject", "lllrrre");
    FOR_EACH (probe, bisected->probes, bisected->probe_count) {
        table_cell(&table, TONE_PLAIN, "%s", probe->confirming ? "confirm" : "search");
        table_cell(&table, TONE_PLAIN, "%.10s", probe->base);
        table_cell(&table, TONE_PLAIN, "%.10s", probe->head);
        add_outcome_cell(&table, bisected, probe);
        TABLE_CELLS(&table, TONE_PLAIN,
                    probe->low < probe->high ? wording_interval(probe->low, probe->high).text : "",
                    probe->rounds ? number_grouped((double)probe->rounds, 0).text : "");
        table_cell(&table, TONE_FAINT, "%s", wording_subject(probe->subject).text);
    }
    page_table(page, &table);
}

static const char *why_skipped(const struct bisect_result *bisected, const char *commit)
{
    FOR_EACH (probe, bisected->probes, bisected->probe_count)
        if (string_equal(probe->skipped, commit))
            return probe->failure;
    return NULL;
}

static void put_hidden_suspects(const struct page *page, const struct bisect_result *bisected)
{
    size_t hidden = bisected->suspects.count - 1;
    page_item(page, TONE_PLAIN, "commits that cannot be measured hide which it is:");
    for (size_t i = 0; i < hidden && i < MOST_SUSPECTS_SHOWN; i++) {
        const char *why = why_skipped(bisected, bisected->suspects.items[i]);
        why = why ? why : "not tried, as those around it failed";
        page_item(page, TONE_PLAIN, "%s  %.*s", bisected->suspects.items[i],
                  (int)strcspn(why, "\n"), why);
    }
    if (hidden > MOST_SUSPECTS_SHOWN)
        page_item(page, TONE_PLAIN, "and %zu more", hidden - MOST_SUSPECTS_SHOWN);
}

static void put_advice(const struct page *page, const struct bisect_result *bisected)
{
    if (bisected->end == BISECT_UNDECIDED)
        page_item(page, TONE_PLAIN, "several commits may share it; else measure for longer");
    FOR_EACH (row, bisected->ends.comparisons.items, bisected->ends.comparisons.count) {
        AUTO_FREE char *explanation = wording_explanation(row);
        if (bisected->end == BISECT_INCONCLUSIVE && row->verdict == VERDICT_INCONCLUSIVE &&
            explanation)
            page_item(page, TONE_PLAIN, "%s: %s: %s", row->benchmark, row->metric, explanation);
    }
    if (!bisected->followed && result_has(&bisected->ends, VERDICT_IMPROVEMENT))
        page_item(page, TONE_PLAIN, "the later commit is better; --improvement finds out why");
}

static void put_findings(const struct page *page, const struct bisect_result *bisected)
{
    page_gap(page);
    if (bisected->failure)
        page_item(page, TONE_BAD, "%s", bisected->failure);
    if (bisected->end == BISECT_HIDDEN)
        put_hidden_suspects(page, bisected);
    if (bisected->end == BISECT_CULPRIT || bisected->end == BISECT_HIDDEN)
        page_short_item(page, TONE_STRONG, "%s  %s", bisect_last_suspect(bisected),
                        bisected->subject);
    if (bisected->end == BISECT_CULPRIT)
        page_item(page, TONE_PLAIN, "confirmed against its parent, %.10s", bisected->after);
    if (bisected->merge)
        page_item(page, TONE_PLAIN, "it came in with the merge %.10s", bisected->merge);
    if (follows_a_failure(bisected) && bisect_is_real(bisected))
        page_item(page, TONE_PLAIN, "%s", found_change(bisected)->note);
    if (bisected->rest != 0)
        page_item(page, TONE_DOUBTFUL,
                  "other commits add %s; bisect the ranges on either side to find them",
                  number_change(bisected->rest).text);
    put_advice(page, bisected);
}

void bisect_page(const struct page *page, const struct bisect_result *bisected)
{
    const struct page fitted = page_fitted(page);
    page = &fitted;
    /* A comment is read from the top, and a terminal from the bottom. */
    AUTO_FREE char *headline = bisect_headline(bisected);
    if (page->markdown) {
        page_heading(page, TONE_STRONG, "%s", headline);
        put_findings(page, bisected);
    }
    put_ends(page, bisected);
    put_probes(page, bisected);
    const struct result *confirmation = &bisected->confirmation;
    FOR_EACH (explanation, confirmation->explanations, confirmation->explanation_count)
        explanation_page(page, explanation);
    if (!page->markdown) {
        put_findings(page, bisected);
        page_heading(page, TONE_STRONG, "%s", headline);
    }
}

static void put_change_json(struct json_writer *json, double change, double delta, double low,
                            double high)
{
    json_put_number(json, "change", change);
    json_put_number(json, "delta", delta);
    json_put_interval(json, low, high);
}

static void put_probe_json(struct json_writer *json, const struct bisect_comparison *probe)
{
    json_open(json, NULL, '{');
    json_put_text(json, "step", probe->confirming ? "confirm" : "search");
    json_put_text(json, "base", probe->base);
    json_put_text(json, "head", probe->head);
    put_change_json(json, probe->change, probe->delta, probe->low, probe->high);
    json_put_count(json, "rounds", probe->rounds);
    json_put_text(json, "skipped", probe->skipped);
    json_put_text(json, "reason", probe->failure);
    json_close(json, '}');
}

static void put_result_json(struct json_writer *json, const char *key, const struct result *result)
{
    if (result->runs.count)
        document_put(json, key, result, true);
    else
        json_put_text(json, key, NULL);
}

void bisect_json(const struct bisect_result *bisected, struct text *out)
{
    const struct comparison unknown = {.change = NAN, .delta = NAN, .low = NAN, .high = NAN};
    const struct comparison *found = bisect_is_real(bisected) ? found_change(bisected) : &unknown;
    bool named = bisected->end == BISECT_CULPRIT;
    struct json_writer json = json_begin(out, JSON_INDENTED);
    json_put_text(&json, "outcome", bisect_end_names[bisected->end]);
    json_put_text(&json, "culprit", named ? bisect_last_suspect(bisected) : NULL);
    json_put_text(&json, "subject", named ? bisected->subject : NULL);
    json_put_text(&json, "merge", bisected->merge);
    json_put_text(&json, "after", bisected->after);
    json_put_texts(&json, "suspects", &bisected->suspects);
    json_put_text(&json, "benchmark", found->benchmark);
    json_put_text(&json, "metric", follows_a_failure(bisected) ? NULL : found->metric);
    put_change_json(&json, found->change, found->delta, found->low, found->high);
    json_put_number(&json, "rest", bisected->rest != 0 ? bisected->rest : NAN);
    json_put_text(&json, "reason",
                  found->verdict == VERDICT_FAILED && found->note ? found->note
                                                                  : bisected->failure);
    json_open(&json, "steps", '[');
    FOR_EACH (probe, bisected->probes, bisected->probe_count)
        put_probe_json(&json, probe);
    json_close(&json, ']');
    put_result_json(&json, "ends", &bisected->ends);
    put_result_json(&json, "confirmation", &bisected->confirmation);
    json_close(&json, '}');
}

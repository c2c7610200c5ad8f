#include "harness/report/history/bisect_page.h"

#include <math.h>
#include <string.h>

#include "harness/report/result/document.h"
#include "harness/report/result/wording.h"

enum { MOST_SUSPECTS_SHOWN = 20 };

static bool follows_a_failure(const struct trail *trail)
{
    return trail->followed && trail->followed->verdict == VERDICT_FAILED;
}

/* Across the suspects if that was confirmed, else across the whole. May be NULL. */
static const struct comparison *found_change(const struct trail *trail)
{
    const struct comparison *confirmed =
        trail->followed
            ? comparisons_find(&trail->confirmation.comparisons, trail->followed->metric)
            : NULL;
    return confirmed ? confirmed : trail->followed;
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

char *trail_headline(const struct trail *trail)
{
    AUTO(text) line = {0};
    const char *last = trail_last_suspect(trail);
    size_t count = trail->suspects.count;
    switch (trail->end) {
    case TRAIL_CULPRIT:
        text_printf(&line, "culprit: %.10s: ", last);
        break;
    case TRAIL_HIDDEN:
        text_printf(&line, "one of the %zu commits of %.10s..%.10s: ", count, trail->after, last);
        break;
    case TRAIL_SPREAD:
        text_printf(&line,
                    "no single culprit, but many small changes in %.10s..%.10s: ", trail->after,
                    last);
        break;
    case TRAIL_UNDECIDED:
        text_printf(&line, "no culprit was confirmed in %.10s..%.10s: ", trail->after, last);
        break;
    case TRAIL_NO_DIFFERENCE:
        return alloc_string("no real difference of the kind sought, so there is no culprit");
    case TRAIL_INCONCLUSIVE:
        return alloc_string(
            "inconclusive: no real difference could be shown, so there is no culprit");
    default:
        return alloc_string("failed: the two commits cannot be compared");
    }
    describe_change(&line, found_change(trail));
    return text_take(&line);
}

static void put_ends(const struct page *page, const struct trail *trail)
{
    const struct run *bad = result_head(&trail->ends);
    if (!bad)
        return;
    const struct run *good = &trail->ends.runs.items[0];
    page_gap(page);
    page_span(page, TONE_STRONG, "%s on %s, over %zu commit%s", bad->suite, bad->machine.name,
              trail->commits, trail->commits == 1 ? "" : "s");
    text_append_char(page->out, '\n');
    page_item(page, TONE_PLAIN, "good  %.10s  %s", good->commit, good->subject);
    page_item(page, TONE_PLAIN, "bad   %.10s  %s", bad->commit, bad->subject);
    AUTO(table) table =
        table_with_columns("benchmark,metric,good,bad,change,verdict,note", "llrrrll");
    FOR_EACH (row, trail->ends.comparisons.items, trail->ends.comparisons.count) {
        bool followed = row == trail->followed;
        if (!followed && !row->gated && !page->verbose)
            continue;
        enum tone tone = followed ? TONE_STRONG : TONE_PLAIN;
        TABLE_CELLS(&table, tone, row->benchmark, row->metric,
                    number_quantity(row->base, row->unit).text,
                    number_quantity(row->head, row->unit).text, wording_change(row).text);
        bool minor = row->verdict == VERDICT_INCONCLUSIVE && row->gated && !row->decides;
        TABLE_CELLS(&table, tone, minor ? "probably unchanged" : verdict_names[row->verdict],
                    followed ? "followed" : "");
    }
    page_table(page, &table);
}

static void add_outcome_cell(struct table *table, const struct trail *trail,
                             const struct trail_probe *probe)
{
    if (probe->skipped)
        table_cell(table, TONE_DOUBTFUL, "skipped%s",
                   string_equal(probe->skipped, probe->base) ? " the base" : "");
    else if (follows_a_failure(trail))
        table_cell(table, TONE_PLAIN, "%s", probe->failure ? "fails" : "works");
    else
        table_cell(
            table, TONE_PLAIN, "%s",
            wording_size(probe->change, probe->delta, trail->followed->unit, trail->followed->exact)
                .text);
}

static void put_probes(const struct page *page, const struct trail *trail)
{
    AUTO(table) table =
        table_with_columns("step,base,head,change,95% interval,rounds,subject", "lllrrrl");
    FOR_EACH (probe, trail->probes, trail->probe_count) {
        table_cell(&table, TONE_PLAIN, "%s", probe->confirming ? "confirm" : "search");
        table_cell(&table, TONE_PLAIN, "%.10s", probe->base);
        table_cell(&table, TONE_PLAIN, "%.10s", probe->head);
        add_outcome_cell(&table, trail, probe);
        TABLE_CELLS(&table, TONE_PLAIN,
                    probe->low < probe->high ? wording_interval(probe->low, probe->high).text : "",
                    probe->rounds ? number_grouped((double)probe->rounds, 0).text : "");
        table_cell(&table, TONE_FAINT, "%s", wording_subject(probe->subject).text);
    }
    page_table(page, &table);
}

static const char *why_skipped(const struct trail *trail, const char *commit)
{
    FOR_EACH (probe, trail->probes, trail->probe_count)
        if (string_equal(probe->skipped, commit))
            return probe->failure;
    return NULL;
}

static void put_hidden_suspects(const struct page *page, const struct trail *trail)
{
    size_t hidden = trail->suspects.count - 1;
    page_item(page, TONE_PLAIN, "commits that cannot be measured hide which it is:");
    for (size_t i = 0; i < hidden && i < MOST_SUSPECTS_SHOWN; i++) {
        const char *why = why_skipped(trail, trail->suspects.items[i]);
        why = why ? why : "not tried, as those around it failed";
        page_item(page, TONE_PLAIN, "%s  %.*s", trail->suspects.items[i], (int)strcspn(why, "\n"),
                  why);
    }
    if (hidden > MOST_SUSPECTS_SHOWN)
        page_item(page, TONE_PLAIN, "and %zu more", hidden - MOST_SUSPECTS_SHOWN);
}

static void put_advice(const struct page *page, const struct trail *trail)
{
    if (trail->end == TRAIL_UNDECIDED)
        page_item(page, TONE_PLAIN, "several commits may share it; else raise --budget");
    FOR_EACH (row, trail->ends.comparisons.items, trail->ends.comparisons.count) {
        AUTO_FREE char *explanation = wording_explanation(row);
        if (trail->end == TRAIL_INCONCLUSIVE && row->verdict == VERDICT_INCONCLUSIVE && explanation)
            page_item(page, TONE_PLAIN, "%s: %s: %s", row->benchmark, row->metric, explanation);
    }
    if (!trail->followed && result_has(&trail->ends, VERDICT_IMPROVEMENT))
        page_item(page, TONE_PLAIN, "the later commit is better; --improvement finds out why");
}

static void put_findings(const struct page *page, const struct trail *trail)
{
    page_gap(page);
    if (trail->failure)
        page_item(page, TONE_BAD, "%s", trail->failure);
    if (trail->end == TRAIL_HIDDEN)
        put_hidden_suspects(page, trail);
    if (trail->end == TRAIL_CULPRIT || trail->end == TRAIL_HIDDEN)
        page_item(page, TONE_STRONG, "%s  %s", trail_last_suspect(trail), trail->subject);
    if (trail->end == TRAIL_CULPRIT)
        page_item(page, TONE_PLAIN, "confirmed against its parent, %.10s", trail->after);
    if (trail->merge)
        page_item(page, TONE_PLAIN, "it came in with the merge %.10s", trail->merge);
    if (follows_a_failure(trail) && trail_is_real(trail))
        page_item(page, TONE_PLAIN, "%s", found_change(trail)->note);
    if (trail->rest != 0)
        page_item(page, TONE_DOUBTFUL,
                  "other commits add %s; bisect the ranges on either side to find them",
                  number_change(trail->rest).text);
    put_advice(page, trail);
}

void trail_page(const struct page *page, const struct trail *trail)
{
    /* A comment is read from the top, and a terminal from the bottom. */
    AUTO_FREE char *headline = trail_headline(trail);
    if (page->markdown) {
        page_heading(page, TONE_STRONG, "%s", headline);
        put_findings(page, trail);
    }
    put_ends(page, trail);
    put_probes(page, trail);
    if (!page->markdown) {
        put_findings(page, trail);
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

static void put_probe_json(struct json_writer *json, const struct trail_probe *probe)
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

void trail_json(const struct trail *trail, struct text *out)
{
    const struct comparison unknown = {.change = NAN, .delta = NAN, .low = NAN, .high = NAN};
    const struct comparison *found = trail_is_real(trail) ? found_change(trail) : &unknown;
    bool named = trail->end == TRAIL_CULPRIT;
    struct json_writer json = json_begin(out, JSON_INDENTED);
    json_put_text(&json, "outcome", trail_end_names[trail->end]);
    json_put_text(&json, "culprit", named ? trail_last_suspect(trail) : NULL);
    json_put_text(&json, "subject", named ? trail->subject : NULL);
    json_put_text(&json, "merge", trail->merge);
    json_put_text(&json, "after", trail->after);
    json_put_texts(&json, "suspects", &trail->suspects);
    json_put_text(&json, "benchmark", found->benchmark);
    json_put_text(&json, "metric", follows_a_failure(trail) ? NULL : found->metric);
    put_change_json(&json, found->change, found->delta, found->low, found->high);
    json_put_number(&json, "rest", trail->rest != 0 ? trail->rest : NAN);
    json_put_text(&json, "reason",
                  found->verdict == VERDICT_FAILED && found->note ? found->note : trail->failure);
    json_open(&json, "steps", '[');
    FOR_EACH (probe, trail->probes, trail->probe_count)
        put_probe_json(&json, probe);
    json_close(&json, ']');
    put_result_json(&json, "ends", &trail->ends);
    put_result_json(&json, "confirmation", &trail->confirmation);
    json_close(&json, '}');
}

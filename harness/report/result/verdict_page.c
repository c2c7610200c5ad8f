#include "harness/report/result/verdict_page.h"

#include <stdlib.h>
#include <string.h>

#include "core/run/topdown.h"
#include "harness/report/profile/explanation_page.h"
#include "harness/report/render/escape.h"
#include "harness/report/result/brief_page.h"
#include "harness/report/result/default_metrics.h"
#include "harness/report/result/ranking_page.h"
#include "harness/report/result/sharded_view.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/summary_page.h"
#include "harness/report/result/topdown_tree.h"
#include "harness/report/result/wording.h"

static void describe_side(const struct page *page, const char *role, const struct run *run)
{
    if (!run->commit && run->benchmark_count == 1)
        page_item(page, TONE_PLAIN, "%s  %s", role, run->benchmarks[0].command);
    else if (run->commit)
        page_short_item(page, TONE_PLAIN, "%s  %s  %s", role, wording_revision(run).text,
                        run->subject ? run->subject : "");
}

static void describe_named_side(const struct page *page, const struct run *run)
{
    AUTO(text) line = {0};
    text_printf(&line, "%s  %s", run_role_names[run->role], string_or_empty(run->side));
    if (run->commit)
        text_printf(&line, "  %s  %s", wording_revision(run).text, string_or_empty(run->subject));
    /* An item would set off the later lines of a command as its output. */
    AUTO(text) flat = {0};
    escape_line(&flat, line.data);
    (run->commit ? page_short_item : page_item)(page, TONE_PLAIN, "%s", flat.data);
}

void verdict_sides(const struct page *page, const struct result *result)
{
    const struct run *head = result_head(result);
    AUTO_FREE char *suite = result_suite(result, NULL);
    alloc_replace(&suite, wording_suite(suite, page->project));
    if (head->shard.count)
        page_title(page, "%s on %s, shard %zu/%zu", suite, head->machine.name, head->shard.index,
                   head->shard.count);
    else
        page_title(page, "%s on %s", suite, head->machine.name);
    const struct runs *heads = &result->joined_heads;
    FOR_EACH (run, result->runs.items, result->runs.count) {
        if (run->role == ROLE_BASE && heads->count)
            describe_named_side(page, run);
        else if (run->role == ROLE_BASE)
            describe_side(page, "base", run);
    }
    FOR_EACH (run, heads->items, heads->count)
        describe_named_side(page, run);
    if (!heads->count)
        describe_side(page, "head", head);
}

/* For finding the benchmark of each row, in a suite of any size. */
static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct benchmark *)left)->name, ((const struct benchmark *)right)->name);
}

static bool is_shown(const struct page *page, const struct result *result, enum verdict overall,
                     const struct benchmark *sorted, const struct comparison *comparison)
{
    /* The run's own table has these values already. */
    if (result->kind == RESULT_RUN && comparison->verdict == VERDICT_NEW)
        return overall != VERDICT_NEW && comparison->gated;
    if (comparison->gated || page->verbose)
        return true;
    const struct benchmark *benchmark =
        bsearch(&(struct benchmark){.name = comparison->benchmark}, sorted,
                result_head(result)->benchmark_count, sizeof *sorted, by_name);
    return metric_shown(benchmark, comparison->metric) >=
           (comparison_has_moved(comparison) ? SHOWN_IF_CHANGED : SHOWN_BY_DEFAULT);
}

static void add_row(struct table *table, const struct comparison *row)
{
    enum tone tone = row->gated ? TONE_PLAIN : TONE_FAINT;
    TABLE_CELLS(table, tone, row->benchmark, row->metric,
                number_quantity(row->base, row->unit).text,
                number_quantity(row->head, row->unit).text);
    table_cell(table, row->decides ? verdict_tone(row->verdict) : tone, "%s",
               wording_change(row).text);
    table_cell(table, tone, "%s", wording_interval(row->low, row->high).text);
    table_cell(table, row->accepted ? TONE_DOUBTFUL : comparison_tone(row), "%s%s",
               wording_standing(row).text, wording_grounds(row).text);
}

static struct table table_of_verdicts(void)
{
    return table_with_columns("benchmark,metric,base,head,change,95% interval,verdict", "wwrrrrl");
}

void verdict_table(const struct page *page, const struct comparison *rows, size_t count)
{
    AUTO(table) table = table_of_verdicts();
    FOR_EACH (row, rows, count)
        add_row(&table, row);
    page_table(page, &table);
}

static void put_comparisons(const struct page *page, const struct result *result)
{
    const struct run *head = result_head(result);
    AUTO_FREE struct benchmark *sorted =
        alloc_copy(head->benchmarks, head->benchmark_count, sizeof *sorted);
    SORT(sorted, head->benchmark_count, by_name);
    enum verdict overall = result_verdict(result);
    AUTO(table) table = table_of_verdicts();
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count)
        if (is_shown(page, result, overall, sorted, comparison))
            add_row(&table, comparison);
    page_table(page, &table);
}

static void describe_method(const struct page *page, const struct benchmark *benchmark)
{
    size_t rounds[ROUND_MODE_COUNT] = {0};
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric->sample_count > rounds[metric->mode])
            rounds[metric->mode] = metric->sample_count;
    AUTO(text) counts = {0};
    if (rounds[ROUND_TANDEM])
        text_printf(&counts, "%zu tandem and ", rounds[ROUND_TANDEM]);
    page_item(page, TONE_FAINT, "%s: %s (%s%zu solo round%s, %.1f s)", benchmark->name,
              benchmark->method, text_string(&counts), rounds[ROUND_SOLO],
              rounds[ROUND_SOLO] + rounds[ROUND_TANDEM] == 1 ? "" : "s", benchmark->seconds);
}

static void describe_layouts(const struct page *page, const struct comparison *row)
{
    AUTO_FREE char *words = wording_layouts(&row->layouts);
    if (words)
        page_item(page, TONE_FAINT, "%s: %s", row->benchmark, words);
}

void verdict_remark(const struct page *page, const struct comparison *row)
{
    if (row->accepted && row->verdict == VERDICT_REGRESSION)
        page_item(page, TONE_PLAIN, "%s: %s: accepted: %s", row->benchmark, row->metric,
                  row->accepted);
    AUTO_FREE char *explanation = wording_explanation(row);
    if (explanation && !comparison_fails_benchmark(row))
        page_item(page, row->decides ? verdict_tone(row->verdict) : TONE_PLAIN, "%s: %s: %s",
                  row->benchmark, row->metric, explanation);
}

/* A benchmark that reports its own results has many primary metrics, and the first speaks. */
static bool leads_its_benchmark(const struct comparisons *comparisons, const struct comparison *row)
{
    FOR_EACH (earlier, comparisons->items, (size_t)(row - comparisons->items))
        if (earlier->primary && earlier->evidence &&
            string_equal(earlier->benchmark, row->benchmark))
            return false;
    return true;
}

static void describe_evidence(const struct page *page, const struct result *result)
{
    FOR_EACH (run, result->runs.items, result->runs.count)
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
            if (run->role == ROLE_HEAD && benchmark->method && !benchmark->failure)
                describe_method(page, benchmark);
    bool topdown = false;
    FOR_EACH (row, result->comparisons.items, result->comparisons.count)
        topdown |= string_starts_with(row->metric, TOPDOWN_PREFIX);
    FOR_EACH (row, result->comparisons.items, result->comparisons.count) {
        if (row->primary && row->basis == BASIS_HISTORY && row->evidence &&
            leads_its_benchmark(&result->comparisons, row))
            page_item(page, TONE_FAINT, "%s: judged against %zu earlier sitting%s", row->benchmark,
                      row->evidence, row->evidence == 1 ? "" : "s");
        if (row->primary && leads_its_benchmark(&result->comparisons, row))
            describe_layouts(page, row);
        AUTO_FREE char *shift = topdown && row->primary
                                    ? topdown_shift_describe(&result->comparisons, row->benchmark)
                                    : NULL;
        if (shift)
            page_item(page, TONE_PLAIN, "%s: %s", row->benchmark, shift);
        verdict_remark(page, row);
    }
}

void verdict_page(const struct page *page, const struct result *result)
{
    const struct page fitted = page_fitted(page);
    page = &fitted;
    AUTO(sharded_view) view = {0};
    result = sharded_view_of(&view, result);
    /* A comment is read from the top, and a terminal from the bottom. */
    AUTO_FREE char *headline = wording_headline_within(result, page->columns);
    enum tone tone = verdict_tone(result_verdict(result));
    if (page->markdown)
        page_heading(page, tone, "%s", headline);
    verdict_sides(page, result);
    if (!page->verbose && !page->markdown) {
        brief_page(page, result);
    } else {
        if (result->kind == RESULT_RUN)
            summary_table(page, result_head(result));
        put_comparisons(page, result);
        suite_mean_page(page, result);
        describe_evidence(page, result);
        summary_remarks(page, result_head(result), true);
    }
    FOR_EACH (explanation, result->explanations, result->explanation_count)
        explanation_page(page, explanation);
    ranking_page(page, &result->rankings, SIZE_MAX);
    if (!page->markdown)
        page_heading(page, tone == TONE_PLAIN ? TONE_STRONG : tone, "%s", headline);
}

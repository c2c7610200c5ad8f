#include "harness/report/result/pull_request_comment.h"

#include <stdlib.h>

#include "harness/report/profile/explanation_page.h"
#include "harness/report/render/escape.h"
#include "harness/report/result/ranking_page.h"
#include "harness/report/result/sharded_view.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/summary_page.h"
#include "harness/report/result/verdict_page.h"
#include "harness/report/result/wording.h"

enum { SHORTEST_ROW_BYTES = 30 };

/* Copies that share their strings with the result. Those that are shown come first. */
struct rows {
    struct comparison *items;
    size_t count;
    size_t shown;
};

static void rows_release(struct rows *rows)
{
    free(rows->items);
}

static bool must_be_seen(const struct comparison *row)
{
    return row->accepted || (row->decides && row->verdict != VERDICT_UNCHANGED);
}

static void arrange(struct rows *rows, const struct comparisons *all)
{
    FOR_EACH (row, all->items, all->count)
        if (must_be_seen(row))
            *ARRAY_PUSH(rows->items, rows->count) = *row;
    rows->shown = rows->count;
    FOR_EACH (row, all->items, all->count)
        if (!must_be_seen(row))
            *ARRAY_PUSH(rows->items, rows->count) = *row;
}

static void name_benchmarks(const struct comparison *rows, size_t count, struct string_list *names)
{
    FOR_EACH (row, rows, count)
        string_list_add(names, row->benchmark);
    string_list_sort_unique(names);
}

/* The failures and caveats of the benchmarks that are among `names` and not among `except`. */
static void put_caveats(const struct page *page, const struct result *result,
                        const struct string_list *names, const struct string_list *except)
{
    const struct run *head = result_head(result);
    FOR_EACH (benchmark, head->benchmarks, head->benchmark_count)
        if (string_list_find_sorted(names, benchmark->name) &&
            !string_list_find_sorted(except, benchmark->name))
            summary_remarks(page, &(struct run){.benchmarks = benchmark, .benchmark_count = 1},
                            true);
}

static void put_rows(const struct page *page, const struct comparison *rows, size_t count)
{
    verdict_table(page, rows, count);
    FOR_EACH (row, rows, count)
        verdict_remark(page, row);
}

static void open_fold(const struct page *page, const char *summary)
{
    page_gap(page);
    text_printf(page->out, "<details><summary>%s</summary>\n\n", summary);
}

static void close_fold(const struct page *page)
{
    page_gap(page);
    text_append(page->out, "</details>");
}

/* The answers fit a screen beside the verdicts, and the evidence is folded away. */
static void put_culprits(const struct page *page, const struct result *result,
                         const struct string_list *names)
{
    AUTO_FREE struct explanation *shown =
        alloc_zeroed(result->explanation_count + 1, sizeof *shown);
    size_t count = 0;
    bool any_profile = false;
    FOR_EACH (explanation, result->explanations, result->explanation_count) {
        if (explanation->repeated || !string_list_find_sorted(names, explanation->benchmark))
            continue;
        shown[count] = *explanation;
        /* The graphs' paths were the runner's, which is gone. */
        shown[count++].graphs = (struct string_list){0};
        any_profile |= !explanation->failure;
    }
    explanations_in_brief(page, shown, count);
    if (!any_profile)
        return;
    open_fold(page, "Each function and line that changed");
    FOR_EACH (explanation, shown, count)
        if (!explanation->failure)
            explanation_page(page, explanation);
    close_fold(page);
}

static void put_paragraph(const struct page *page, const char *text)
{
    page_gap(page);
    page_span(page, TONE_PLAIN, "%s", text);
    page_gap(page);
}

static void put_result(const struct page *page, const struct result *result,
                       const struct rows *rows, size_t limit)
{
    size_t shown = limit < rows->shown ? limit : rows->shown;
    size_t folded = limit - shown;
    AUTO(string_list) shown_names = {0};
    AUTO(string_list) folded_names = {0};
    AUTO_FREE char *headline = wording_headline(result);
    page_heading(page, TONE_PLAIN, "%s", headline);
    verdict_sides(page, result);
    name_benchmarks(rows->items, shown, &shown_names);
    put_rows(page, rows->items, shown);
    suite_mean_page(page, result);
    put_caveats(page, result, &shown_names, &(struct string_list){0});
    put_culprits(page, result, &shown_names);
    ranking_page(page, &result->rankings, limit < rows->count ? folded : SIZE_MAX);
    if (folded) {
        open_fold(page, figure_format("%zu unchanged or not gated", folded).text);
        name_benchmarks(rows->items + shown, folded, &folded_names);
        put_rows(page, rows->items + shown, folded);
        put_caveats(page, result, &folded_names, &shown_names);
        close_fold(page);
    }
    AUTO_FREE char *cut = alloc_format(
        "For want of room, %zu of %zu rows are left out, of which %zu had something to report. The "
        "saved result has them all.",
        rows->count - limit, rows->count, rows->shown - shown);
    if (limit < rows->count)
        put_paragraph(page, cut);
}

static void put_footer(const struct page *page, const struct pull_request_comment *comment)
{
    if (comment->command) {
        put_paragraph(page, "To measure it yourself:");
        text_append(page->out, "    ");
        escape_lines(page->out, comment->command, "    ");
    }
    if (comment->aside)
        put_paragraph(page, comment->aside);
    page_gap(page);
    if (comment->job_url)
        text_printf(page->out, "[The log and the saved files](%s)\n", comment->job_url);
}

static void put_comment(const struct page *page, const struct pull_request_comment *comment,
                        const struct rows *rows, size_t limit)
{
    if (comment->result) {
        put_result(page, comment->result, rows, limit);
    } else {
        page_heading(page, TONE_PLAIN, "no verdict: benchreg could not finish");
        page_item(page, TONE_PLAIN, "%s", comment->failure);
    }
    put_footer(page, comment);
}

static void write_to_fit(const struct pull_request_comment *comment, size_t most_bytes,
                         struct text *out)
{
    AUTO(rows) rows = {0};
    if (comment->result)
        arrange(&rows, &comment->result->comparisons);
    AUTO(text) draft = {0};
    struct page page = {.out = &draft, .markdown = true, .project = comment->project};
    size_t most_rows = most_bytes / SHORTEST_ROW_BYTES;
    for (size_t limit = rows.count < most_rows ? rows.count : most_rows;; limit = limit * 7 / 8) {
        text_release(&draft);
        put_comment(&page, comment, &rows, limit);
        if (draft.length <= most_bytes || !limit)
            break;
    }
    if (draft.length > most_bytes) {
        text_release(&draft);
        page_heading(&page, TONE_PLAIN, "%s",
                     comment->result ? verdict_names[result_verdict(comment->result)]
                                     : "no verdict");
        put_footer(&page,
                   &(struct pull_request_comment){.aside = "The details are too long to show here.",
                                                  .job_url = comment->job_url});
    }
    text_append_bytes(out, draft.data, draft.length);
}

void pull_request_comment_write(const struct pull_request_comment *comment, size_t most_bytes,
                                struct text *out)
{
    AUTO(sharded_view) view = {0};
    struct pull_request_comment joined = *comment;
    if (comment->result)
        joined.result = sharded_view_of(&view, comment->result);
    write_to_fit(&joined, most_bytes, out);
}

#include "harness/report/notify/notice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "harness/report/profile/short_name.h"
#include "harness/report/render/escape.h"
#include "harness/report/result/document.h"
#include "harness/report/result/sharded_view.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/topdown_tree.h"
#include "harness/report/result/wording.h"

/* Of a quoted text, in bytes once a service's escapes are added. Names often differ at the end. */
enum { KEPT_START = 110, KEPT_END = 40, MOST_SIDES_NAMED = 5, MOST_MEANS = 3 };

/* Worst first. */
enum standing { FAILED, REGRESSED, ACCEPTED, OPEN, IMPROVED, UNCHANGED, NEW, REMOVED, UNGATED };

static const struct {
    const char *mark;
    const char *label;
    const char *counted;
} standings[] = {
    [FAILED] = {"❌", "failed", "failed"},
    [REGRESSED] = {"🔴", "regression", "regressed"},
    [ACCEPTED] = {"🟠", "accepted", "accepted"},
    [OPEN] = {"🟡", "inconclusive", "inconclusive"},
    [IMPROVED] = {"🟢", "improvement", "improved"},
    [UNCHANGED] = {"⚪", "unchanged", "unchanged"},
    [NEW] = {"⚪", "new", "new"},
    [REMOVED] = {"⚪", "removed", "removed"},
};

static enum standing standing_of(const struct comparison *comparison)
{
    static const enum standing by_verdict[] = {FAILED,    REGRESSED, OPEN,   IMPROVED,
                                               UNCHANGED, NEW,       REMOVED};
    if (comparison->accepted)
        return ACCEPTED;
    if (comparison->decides || (comparison->gated && comparison->verdict >= VERDICT_NEW))
        return by_verdict[comparison->verdict];
    return comparison->gated ? UNCHANGED : UNGATED;
}

static void add_span(struct passage *passage, enum span_style style, const char *text)
{
    struct span *last = passage->count ? &passage->spans[passage->count - 1] : NULL;
    if (last && style == SPAN_PLAIN && last->style == SPAN_PLAIN)
        alloc_replace(&last->text, alloc_format("%s%s", last->text, text));
    else
        *ARRAY_PUSH(passage->spans, passage->count) = (struct span){style, alloc_string(text)};
}

static void say(struct passage *passage, const char *words)
{
    add_span(passage, SPAN_PLAIN, words);
}

static void start_line(struct passage *passage, const char *words)
{
    add_span(passage, SPAN_BREAK, "");
    say(passage, words);
}

static size_t weight_of(char byte)
{
    return strchr("&<>@{|", byte) ? strlen("&amp;") : 1;
}

static bool is_inside_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void quote(struct passage *passage, const char *text)
{
    AUTO(text) plain = {0};
    escape_line(&plain, text ? text + strspn(text, " ") : "");
    text_trim_end(&plain);
    const char *bytes = text_string(&plain);
    size_t cut = 0;
    for (size_t weight = 0; cut < plain.length; weight += weight_of(bytes[cut++]))
        if (weight >= KEPT_START && !is_inside_character(bytes[cut]))
            break;
    size_t resume = plain.length;
    for (size_t weight = 0; resume > cut; weight += weight_of(bytes[--resume]))
        if (weight >= KEPT_END && !is_inside_character(bytes[resume]))
            break;
    AUTO_FREE char *clipped =
        alloc_format("%.*s%s%s", (int)cut, bytes, resume > cut ? "…" : "", bytes + resume);
    add_span(passage, SPAN_QUOTED, *clipped ? clipped : "?");
}

static void quote_commit(struct passage *passage, const char *commit)
{
    AUTO_FREE char *abbreviated = alloc_format("%.10s", commit);
    quote(passage, abbreviated);
}

static void count_unnamed(struct passage *passage, size_t count)
{
    if (count > MOST_SIDES_NAMED)
        say(passage, figure_format(" and %zu more", count - MOST_SIDES_NAMED).text);
}

static void describe_heads(const struct result *result, const struct run *base,
                           struct passage *origin)
{
    const struct runs *heads = &result->joined_heads;
    FOR_EACH (head, heads->items, MIN(heads->count, MOST_SIDES_NAMED)) {
        say(origin, head == heads->items ? ": " : ", ");
        quote(origin, head->side);
    }
    count_unnamed(origin, heads->count);
    say(origin, ", against ");
    quote(origin, base->side);
}

static void describe_origin(const struct notice *notice, const struct result *result,
                            struct passage *origin)
{
    const struct run *head = result_head(result);
    if (!head) {
        say(origin, "This webhook works.");
        return;
    }
    AUTO_FREE char *suite = result_suite(result, NULL);
    alloc_replace(&suite, wording_suite(suite, notice->project));
    quote(origin, suite);
    say(origin, " on ");
    quote(origin, head->machine.name);
    const char *subject = head->dirty ? NULL : head->subject;
    const struct run *base = result_base(result);
    if (base && result->joined_heads.count) {
        subject = NULL;
        describe_heads(result, base, origin);
    } else if (notice->commit) {
        subject = notice->subject;
        start_line(origin, notice->after ? "Came in after " : "Culprit: ");
        if (notice->after) {
            quote_commit(origin, notice->after);
            say(origin, " and no later than ");
        }
        quote_commit(origin, notice->commit);
    } else if (head->commit) {
        say(origin, " at ");
        quote_commit(origin, head->commit);
        say(origin, head->dirty ? " with changes" : "");
        if (base && base->commit) {
            say(origin, ", against ");
            quote_commit(origin, base->commit);
        }
    }
    if (subject && *subject) {
        add_span(origin, SPAN_BREAK, "");
        quote(origin, subject);
    }
    if (head->partial)
        start_line(origin, "Measuring was cut short.");
}

static void describe_means(const struct result *result, struct passage *passage)
{
    AUTO(findings) shown = suite_means_shown(result, false);
    FOR_EACH (mean, shown.items, shown.count < MOST_MEANS ? shown.count : MOST_MEANS) {
        AUTO_FREE char *subject = suite_mean_subject(result, mean);
        AUTO_FREE char *figures = suite_mean_figures(mean);
        start_line(passage, "Geometric mean of ");
        quote(passage, subject);
        say(passage, ": ");
        add_span(passage, mean->decides ? SPAN_STRONG : SPAN_PLAIN, figures);
    }
}

static void describe_numbers(const struct comparison *comparison, struct passage *row)
{
    if (isfinite(comparison->change)) {
        say(row, " ");
        struct figure change = wording_change(comparison);
        if (string_equal(change.text, number_change(comparison->change).text))
            add_span(row, SPAN_STRONG, change.text);
        else
            quote(row, change.text); /* it has the unit, which can be the user's */
    }
    AUTO(text) words = {0};
    if (comparison->low < comparison->high)
        text_printf(&words, " (%s)", wording_interval(comparison->low, comparison->high).text);
    text_append(&words, ", ");
    say(row, words.data);
    AUTO(text) values = {0};
    if (isfinite(comparison->base))
        text_printf(&values, "%s → ", number_quantity(comparison->base, comparison->unit).text);
    text_append(&values, number_quantity(comparison->head, comparison->unit).text);
    quote(row, values.data);
}

static void quote_function(struct passage *row, const char *name)
{
    quote(row, strlen(name) > KEPT_START + KEPT_END ? short_name(name).text : name);
}

static void describe_source(const struct cause *cause, struct passage *row)
{
    if (cause->file) {
        AUTO_FREE char *place = alloc_format("%s:%u", cause->file, cause->line);
        say(row, " at ");
        quote(row, place);
    }
    if (cause->touched == IN_DIFF_YES)
        say(row, " (changed)");
    if (cause->touched_caller) {
        say(row, " (called by the changed ");
        quote_function(row, cause->touched_caller);
        say(row, ")");
    }
}

static void describe_culprits(const struct explanation *explanation, struct passage *row)
{
    struct answer answer = explanation_answer(explanation);
    FOR_EACH (change, answer.items, answer.count) {
        struct cause cause = explanation_cause(explanation, *change);
        if (change == answer.items)
            start_line(row, "↳ chiefly in ");
        else
            say(row, ", ");
        quote_function(row, cause.function);
        if (isfinite(cause.change)) {
            say(row, " ");
            say(row, number_change(cause.change).text);
        }
        if (change == answer.items)
            describe_source(&cause, row);
    }
}

static void add_detail(struct passage *row, const char *label, const char *detail)
{
    if (!detail || !*detail)
        return;
    start_line(row, label);
    quote(row, detail);
}

static void describe_caveats(const struct result *result, const char *name, struct passage *row)
{
    const struct run *head = result_head(result);
    const struct benchmark *benchmark = head ? run_benchmark(head, name, 0) : NULL;
    if (!benchmark)
        return;
    AUTO(string_list) kinds = {0};
    FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count)
        string_list_add(&kinds, caveat->kind);
    string_list_sort_unique(&kinds);
    AUTO_FREE char *list = string_list_join(&kinds, ", ");
    add_detail(row, "↳ caveats: ", list);
}

static void describe_row(const struct result *result, const struct comparison *comparison,
                         struct passage *row)
{
    enum standing standing = standing_of(comparison);
    say(row, standings[standing].mark);
    say(row, " ");
    add_span(row, SPAN_STRONG, standings[standing].label);
    say(row, " ");
    quote(row, comparison->benchmark);
    if (!comparison_fails_benchmark(comparison)) {
        say(row, " ");
        quote(row, comparison->metric);
    }
    if (isfinite(comparison->head)) {
        describe_numbers(comparison, row);
    } else if (comparison->note) {
        /* A failed command's output, on the later lines, stays in the log. */
        AUTO_FREE char *why = alloc_substring(comparison->note, strcspn(comparison->note, "\n"));
        add_detail(row, "↳ ", why);
    }
    add_detail(row, "↳ because ", comparison->accepted);
    const struct explanation *explanation = result_explanation(result, comparison);
    if (explanation && explanation_speaks_for(explanation, comparison->metric))
        describe_culprits(explanation, row);
    AUTO_FREE char *shift =
        comparison->primary ? topdown_shift_describe(&result->comparisons, comparison->benchmark)
                            : NULL;
    add_detail(row, "↳ ", shift);
    if (standing < UNCHANGED)
        describe_caveats(result, comparison->benchmark, row);
}

static int by_benchmark_then_standing(const void *left, const void *right)
{
    const struct comparison *a = left;
    const struct comparison *b = right;
    int order = strcmp(a->benchmark, b->benchmark);
    return order ? order : (int)standing_of(a) - (int)standing_of(b);
}

/* Each benchmark counts once, by the worst of its metrics. Reorders them. */
static void count_benchmarks(struct comparisons *comparisons, size_t *counts)
{
    SORT(comparisons->items, comparisons->count, by_benchmark_then_standing);
    FOR_EACH (each, comparisons->items, comparisons->count)
        if (each == comparisons->items || !string_equal(each[-1].benchmark, each->benchmark))
            counts[standing_of(each)]++;
}

static void write_title(const struct notice *notice, const size_t *counts,
                        struct notice_layout *layout)
{
    static const enum mood moods[VERDICT_COUNT] = {
        MOOD_BAD, MOOD_BAD, MOOD_DOUBTFUL, MOOD_GOOD, MOOD_GOOD, MOOD_NEUTRAL, MOOD_NEUTRAL};
    enum verdict verdict = result_verdict(notice->result);
    layout->mood =
        counts[ACCEPTED] && verdict > VERDICT_REGRESSION ? MOOD_DOUBTFUL : moods[verdict];
    text_printf(&layout->title, "benchreg: %s", notice->is_test ? "test" : verdict_names[verdict]);
    AUTO(text) summary = {0};
    for (enum standing standing = FAILED; standing < UNGATED; standing++)
        if (counts[standing])
            text_printf(&summary, "%s%zu %s", summary.length ? ", " : "", counts[standing],
                        standings[standing].counted);
    /* Slack's header holds 150 characters. */
    if (summary.length && summary.length < 120)
        text_printf(&layout->title, " (%s)", summary.data);
}

static void add_rows(const struct result *result, const struct comparisons *worst_first,
                     enum standing standing, struct notice_layout *layout)
{
    FOR_EACH (comparison, worst_first->items, worst_first->count) {
        if (standing_of(comparison) != standing || (standing >= UNCHANGED && !comparison->primary))
            continue;
        if (layout->row_count < NOTICE_MOST_ROWS)
            describe_row(result, comparison, &layout->rows[layout->row_count++]);
        else
            layout->left_out++;
    }
}

static void describe_ranking(const struct ranking *ranking, struct passage *row)
{
    say(row, "🏁 ");
    add_span(row, SPAN_STRONG, "best first");
    say(row, " ");
    quote(row, ranking->benchmark);
    say(row, " ");
    quote(row, ranking->metric);
    FOR_EACH (placing, ranking->placings, MIN(ranking->count, MOST_SIDES_NAMED)) {
        say(row, placing == ranking->placings ? ": " : placing->tied ? " ≈ " : ", ");
        quote(row, placing->side);
        if (placing->status != PLACING_OK)
            say(row, placing->status == PLACING_FAILED ? " (failed)" : " (not measured)");
    }
    count_unnamed(row, ranking->count);
}

static void add_rankings(const struct rankings *rankings, struct notice_layout *layout)
{
    FOR_EACH (ranking, rankings->items, rankings->count) {
        if (layout->row_count < NOTICE_MOST_ROWS)
            describe_ranking(ranking, &layout->rows[layout->row_count++]);
        else
            layout->left_out++;
    }
}

void notice_lay_out(const struct notice *notice, struct notice_layout *layout)
{
    AUTO(sharded_view) view = {0};
    const struct result *result = sharded_view_of(&view, notice->result);
    AUTO_FREE struct comparison *copies =
        alloc_copy(result->comparisons.items, result->comparisons.count, sizeof *copies);
    struct comparisons comparisons = {copies, result->comparisons.count};
    size_t counts[UNGATED + 1] = {0};
    count_benchmarks(&comparisons, counts);
    write_title(notice, counts, layout);
    describe_origin(notice, result, &layout->origin);
    describe_means(result, &layout->origin);
    layout->link = notice->link;
    comparisons_sort_worst_first(&comparisons);
    for (enum standing standing = FAILED; standing < UNCHANGED; standing++)
        add_rows(result, &comparisons, standing, layout);
    /* Beside news, the rest are only counted. */
    bool has_news = layout->row_count;
    add_rankings(&result->rankings, layout);
    for (enum standing standing = UNCHANGED; !has_news && standing < UNGATED; standing++)
        add_rows(result, &comparisons, standing, layout);
}

static void passage_release(struct passage *passage)
{
    FOR_EACH (span, passage->spans, passage->count)
        free(span->text);
    free(passage->spans);
}

void notice_layout_release(struct notice_layout *layout)
{
    text_release(&layout->title);
    passage_release(&layout->origin);
    FOR_EACH (row, layout->rows, NOTICE_MOST_ROWS)
        passage_release(row);
}

void notice_write_json(const struct notice *notice, struct text *body)
{
    AUTO_FREE char *type = alloc_format(
        "benchreg.%s", notice->is_test ? "test" : verdict_names[result_verdict(notice->result)]);
    struct json_writer json = {.out = body};
    json_open(&json, NULL, '{');
    json_put_text(&json, "type", type);
    json_put_text(&json, "timestamp", notice->timestamp);
    if (notice->link)
        json_put_text(&json, "link", notice->link);
    if (notice->commit)
        json_put_text(&json, "culprit", notice->after ? NULL : notice->commit);
    if (notice->after) {
        json_open(&json, "range", '[');
        json_put_text(&json, NULL, notice->after);
        json_put_text(&json, NULL, notice->commit);
        json_close(&json, ']');
    }
    document_put(&json, "data", notice->result, false);
    json_close(&json, '}');
}
